model: openai-chat:stub
instructions: "Yes" means yes.
