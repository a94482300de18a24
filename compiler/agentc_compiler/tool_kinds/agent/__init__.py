"""A tool that is another agent."""
