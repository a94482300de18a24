"""Runs an agent over the rows of a file, and carries on after a crash."""
