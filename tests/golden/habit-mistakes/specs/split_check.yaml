model: ollama:llama3.2
output_checks:
  - assert: output != ''
  - message: Say something.
