"""A tool that is the user's function."""
