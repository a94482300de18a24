model: openai-chat:stub
instructions: *Always* be kind.
