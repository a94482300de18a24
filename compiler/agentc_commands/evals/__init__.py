"""Scores an agent on labelled rows, and compares models and revisions."""
