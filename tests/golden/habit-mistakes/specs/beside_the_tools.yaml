model: ollama:llama3.2
tools:
  total:
    description: The total.
  python: shop:total
