"""Tools that need no Python of the user's. Each is imported only by the agents that use it."""
