"""Stage 1: files to spec models, each value with its position."""
