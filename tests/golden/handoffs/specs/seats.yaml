description: Changes seats.
model: ollama:seats
system_prompt: You are the seat desk.
instructions: Find {{ deps.traveller }} a seat.
deps:
  traveller: string
  api: {type: url, default: "http://127.0.0.1:9"}
  token: optional secret
types:
  Moved: {fields: {seat: string}}
  Full: {fields: {reason: string}}
output: Moved or Full
tools:
  move:
    description: Move the traveller.
    params: {seat: string}
    returns: string
    approval: true
    http:
      method: POST
      url: "{{ deps.api }}/move"
      headers: {Authorization: "Bearer {{ deps.token | default('') }}"}
handoffs: [front_desk]
