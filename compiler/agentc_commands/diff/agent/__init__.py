"""Changes to one agent and its parts."""
