"""A tool that returns a value, and has no effect."""
