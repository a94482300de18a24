model: openai-chat:stub
output: {type: string}
