"""The class `Agent`, which joins a compiled spec to its graph, its models and its tracer."""
