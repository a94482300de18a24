"""The frozen intermediate form: what the later stages know about a spec."""
