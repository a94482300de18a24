"""Built agents, imported so that a command can run them."""
