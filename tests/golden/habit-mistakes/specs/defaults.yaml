model: ollama:llama3.2
deps:
  a: {type: list of date, default: [0000-01-01]}
  b: {type: decimal, min: 2, default: "1.50"}
  fine: {type: decimal, min: 1, default: "1.50"}
  c: {type: boolean, default: yes}
  d: {type: optional string, default: None}
