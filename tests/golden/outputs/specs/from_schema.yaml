model: openai-chat:stub
output_schema:
  type: object
  properties:
    code: {type: string, not: {const: none}}
  required: [code]
