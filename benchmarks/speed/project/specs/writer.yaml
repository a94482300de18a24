model: openai-chat:bench
