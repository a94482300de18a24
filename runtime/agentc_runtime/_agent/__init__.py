"""The graph of an agent. It imports only pydantic and the standard library, and does no I/O of its own."""
