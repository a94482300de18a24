"""The Chat Completions protocol, as OpenAI and the many compatible hosts speak it."""
