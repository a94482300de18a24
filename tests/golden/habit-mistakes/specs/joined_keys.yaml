model: ollama:llama3.2
retries: {tools:2, output:2}
