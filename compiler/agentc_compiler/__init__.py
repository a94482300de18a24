"""A library from project files to diagnostics and generated Python: load, check, lower, emit, typecheck."""
