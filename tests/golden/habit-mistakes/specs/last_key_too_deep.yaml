model: ollama:llama3.2
tools:
  total:
    params:
      id: string
    returns: number
      python: shop:total
