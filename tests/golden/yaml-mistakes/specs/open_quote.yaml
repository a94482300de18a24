model: openai-chat:stub
instructions: "Be kind.
retries: 2
