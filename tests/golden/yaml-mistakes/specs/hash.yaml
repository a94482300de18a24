model: openai-chat:stub
instructions: Mention ticket #42.
