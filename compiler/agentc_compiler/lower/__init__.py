"""Stage 3: a checked spec to the intermediate form."""
