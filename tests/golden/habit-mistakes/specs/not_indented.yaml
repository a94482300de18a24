model: ollama:llama3.2
output:
reply: string
urgent: bool
