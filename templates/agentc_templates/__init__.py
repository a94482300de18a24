"""The Jinja templates of generated code and of `agentc init`."""
