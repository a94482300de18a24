"""A tool that runs a program."""
