model: openai-chat:stub
output:
  a: list of string or integer
  b: optional string or integer
  c: string or date
