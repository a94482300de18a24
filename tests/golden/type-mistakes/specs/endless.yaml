model: openai-chat:stub
types:
  A: B
  B: A
  Step: {fields: {next: Step}}
output: {a: A, step: Step}
