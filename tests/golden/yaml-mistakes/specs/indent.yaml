model: openai-chat:stub
output:
    a: string
  b: string
