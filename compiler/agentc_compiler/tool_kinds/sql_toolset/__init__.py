"""A toolset that lets the model query chosen tables."""
