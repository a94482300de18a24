"""Rows to and from CSV, workbooks and JSON Lines."""
