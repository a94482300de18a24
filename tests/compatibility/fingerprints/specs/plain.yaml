model: ollama:llama3.2
