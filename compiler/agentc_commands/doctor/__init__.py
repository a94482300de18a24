"""Whether an agent has what it needs on this machine."""
