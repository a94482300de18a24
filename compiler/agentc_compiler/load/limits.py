"""How much a build reads. Each limit is far above real use."""

MAX_FILE_BYTES = 1_000_000
MAX_NESTING = 100
MAX_EXPANDED_SIZE = 1_000_000
"""What aliases may add to a file, counted as characters of text plus `VALUE_SIZE` for each value."""
VALUE_SIZE = 20
