model: openai-chat:stub
output: {a: string
retries: 1
