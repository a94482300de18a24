model: openai-chat:stub
output:
  type: object
  properties: {a: {type: string}}
