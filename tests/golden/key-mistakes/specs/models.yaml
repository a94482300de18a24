model:
  - gpt-4.1
  - openai/gpt-4.1
  - 'ollama:'
  - {name: 'ollama:x', base_url: localhost:11434}
  - {name: 'ollama:x', api_key_env: sk-123}
