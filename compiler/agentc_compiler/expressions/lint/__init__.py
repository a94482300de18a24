"""Finds what is legal in a template, but hardly what its author meant."""
