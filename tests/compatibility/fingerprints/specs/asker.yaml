model: ollama:llama3.2
deps: {tier: string, language: string}
input: {topic: string}
tools:
  ask: {description: T., external: true}
prompt: "{{ input.topic }}"
