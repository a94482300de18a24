"""Stage 2: resolves names and types, and gathers the mistakes."""
