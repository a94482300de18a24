model: openai-chat:stub
