model: openai-chat:stub
instructions: @mention them.
