model: openai-chat:stub
temperature: 0.2
model_settings:
  temperature: 3
  max_tokens: 1,000
  cache: yes
