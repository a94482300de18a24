model: openai-chat:stub
deps:
  pool: {python: shop:Pool}
