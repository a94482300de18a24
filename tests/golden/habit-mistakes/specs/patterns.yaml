model: ollama:llama3.2
deps:
  a: {type: string, pattern: "/^a$/"}
  b: {type: string, pattern: "\bword"}
  c: {type: string, pattern: '\\d+'}
