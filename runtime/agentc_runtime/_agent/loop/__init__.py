"""One run of an agent: its nodes, and what each of them does."""
