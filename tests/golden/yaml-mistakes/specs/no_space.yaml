model: openai-chat:stub
retries:2
output: string
