model: ollama:llama3.2
deps:
  tags: {type: array, items: {type: string}}
  tier: {type: enum, values: [a, b]}
  nick: {type: [string, null]}
  zip?: string
output:
  reply: string
  required: [reply]
