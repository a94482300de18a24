"""The tools and sample input of the agents in specs/."""
