model: openai-chat:stub
prompt: Hello.
