model: openai-chat:stub
deps:
  pool: {python: pools:Pool}
