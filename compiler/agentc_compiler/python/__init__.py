"""The names and literals of generated Python."""
