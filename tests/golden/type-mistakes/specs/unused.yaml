model: openai-chat:stub
types:
  Reply: string
