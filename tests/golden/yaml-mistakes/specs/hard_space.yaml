model: openai-chat:stub
output:
  a: string
