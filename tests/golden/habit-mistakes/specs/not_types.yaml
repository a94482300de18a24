model: ollama:llama3.2
deps:
  a: free | pro
  b: Literal['x']
  c: str = 'x'
  d: string (optional)
  e: The customer
