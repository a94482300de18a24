"""YAML to Python: load, check, lower, emit, typecheck. The command line is the only public interface."""
