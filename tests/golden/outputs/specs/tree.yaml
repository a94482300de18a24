model: openai-chat:stub
types:
  Step:
    fields:
      title: string
      steps: list of Step
output: Step
