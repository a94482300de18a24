model: openai-chat:stub
instructions: {{ run.today }}
