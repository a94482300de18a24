model: openai-chat:stub
output:
  a: {type: string, max: 3}
  b: {type: integer, min: 5, max: 1}
  c: {type: string, pattern: '[a'}
  d: {type: integer, max: 5, default: 9}
  e: {type: string, default: 12345}
  f: [01, 02]
  g: {type: string, enum: [1, 2]}
  h: {description: No type.}
  i: {type: string, required: false}
