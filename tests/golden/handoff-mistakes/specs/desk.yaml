model: ollama:llama3.2
deps: {row: string, pin: secret}
handoffs:
  seets:
  desk:
  form:
  seats:
    deps: {colour: "'red'", day: run.today}
