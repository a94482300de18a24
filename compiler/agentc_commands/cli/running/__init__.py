"""The commands that run agents."""
