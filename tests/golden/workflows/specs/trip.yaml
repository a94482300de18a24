description: Plans a trip.
model: ollama:qwen3
types:
  Flight: {fields: {number: string, price: decimal}}
  NoFlight: {fields: {reason: string}}
input: {city: string, stops: list of string, note: optional string}
output: Flight or NoFlight
agents:
  search:
    instructions: Find a flight.
    output: Flight or NoFlight
steps:
  - id: offer
    agent: search
    prompt: "To {{ input.city }} after {{ run.today }}.{% for stop in input.stops %} Via {{ stop }}.{% endfor %}"
    retries: 1
    timeout: 30s
    on_error:
      - value: {reason: "{{ error.message }}"}
  - return: "{{ steps.offer }}"
    when: steps.offer is NoFlight
  - parallel:
      - id: class
        ask: Which class on {{ steps.offer.number }}?
        returns: [economy, business]
      - id: letter
        agent: inbox
        input: {sender: desk@example.com, body: "{{ input.note }}"}
        when: input.note
        on_error: skip
  - id: price
    match: steps.class
    cases:
      economy: [{value: "{{ steps.offer.price }}"}]
      business: [{value: "{{ steps.offer.price * 2 }}"}]
  - fail: The letter was escalated.
    when: steps.letter and steps.letter.status == "escalated"
  - value: {number: "{{ steps.offer.number }}", price: "{{ steps.price }}"}
