model: ollama:llama3.2
input: {name: string}
prompt: "{{ input.name }}"
