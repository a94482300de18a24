"""The commands that need no compiler. `agentc` and `python -m agentc_runtime` both have them."""
