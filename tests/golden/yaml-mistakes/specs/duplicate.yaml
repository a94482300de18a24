model: openai-chat:stub
retries: 1
retries: 2
