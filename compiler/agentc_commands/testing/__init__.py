"""Runs the tests in specs."""
