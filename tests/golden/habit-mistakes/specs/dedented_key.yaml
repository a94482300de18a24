model: ollama:llama3.2
model_settings:
temperature: 0.2
  max_tokens: 800
