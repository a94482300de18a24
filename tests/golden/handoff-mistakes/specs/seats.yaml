model: ollama:llama3.2
deps: {row: integer, airline: string, pin: string, day: date}
