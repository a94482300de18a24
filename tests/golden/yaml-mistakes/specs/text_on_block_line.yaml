model: openai-chat:stub
instructions: | Be kind.
