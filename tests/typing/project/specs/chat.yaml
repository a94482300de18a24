model: ollama:qwen3
