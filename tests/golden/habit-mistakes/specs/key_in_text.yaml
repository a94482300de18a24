model: ollama:llama3.2
instructions: |
  Be brief.
  retries: 3
