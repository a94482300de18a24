deps: {customer: string}
types:
  Order:
    fields:
      id: {type: string, pattern: "^[A-Z][0-9]+$"}
      total: {type: decimal, min: 0}
      placed: date
      from: optional email
capabilities:
  - id: returns
    description: Sending goods back.
    defer_loading: true
    instructions: Returns are free for {{ deps.customer | title }}.
