"""Making, renaming and deleting agents."""
