model: openai-chat:stub
instructions: {{ run.today }} is the date.
