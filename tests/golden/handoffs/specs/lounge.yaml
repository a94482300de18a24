model: ollama:lounge
instructions: The lounge is on floor {{ deps.floor }}.
deps: {floor: integer}
input_checks:
  - assert: "'smoke' not in prompt"
    message: Nobody smokes here.
output: {directions: string}
