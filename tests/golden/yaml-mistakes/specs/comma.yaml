model: openai-chat:stub
output:
  name: {type: string, description: The name, as written}
