model: openai-chat:stub
instructions:
  - Rule: be kind.
