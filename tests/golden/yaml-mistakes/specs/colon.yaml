model: openai-chat:stub
instructions: Step one: greet them.
