model: ollama:llama3.2
tools:
  ask: {description: Ask., agent: helper}
