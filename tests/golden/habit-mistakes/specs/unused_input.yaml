model: ollama:llama3.2
input:
  topic: string
prompt: Write a poem.
