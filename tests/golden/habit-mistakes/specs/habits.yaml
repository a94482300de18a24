model: ollama:llama3.2
variables:
  city: string
instructions: In {{ deps.city }}.
requests: 5
model_settings:
  top_k: 4
  temperature: 0,2
  stop: \n
