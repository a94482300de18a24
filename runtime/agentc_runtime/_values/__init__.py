"""Typed values, to and from JSON."""
