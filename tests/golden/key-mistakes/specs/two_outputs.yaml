model: openai-chat:stub
output: string
output_schema: {type: string}
