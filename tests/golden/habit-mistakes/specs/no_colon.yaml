model: ollama:llama3.2
deps:
  name string
  city: string
