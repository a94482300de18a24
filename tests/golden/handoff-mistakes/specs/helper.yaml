model: ollama:llama3.2
handoffs: [boss]
