model: openai-chat:stub
instructions:
  - file: missing.md
  - file: ../../outside.md
