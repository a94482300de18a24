model: openai-chat:stub
deps:
  customer: string
  shop_url: {type: url, env: SHOP_URL}
  token: {type: secret, env: SHOP_TOKEN}
instructions: Help {{ deps.customer }}.
tools:
  look:
    description: Look it up.
    params: {tag: string, part: integer}
    http: {method: POST, url: "{{ deps.shop_url }}/look", json: {tag: "{{ args.tag }}", part: "{{ args.part }}"}}
  pay:
    description: Pay.
    params: {tag: string}
    approval: true
    http:
      method: POST
      url: "{{ deps.shop_url }}/pay"
      headers: {Authorization: "{{ deps.token }}"}
      json: {tag: "{{ args.tag }}"}
tests:
  it pays:
    prompt: recorded
    deps: {customer: Ada}
    tools: {look: found, pay: paid}
    approve: true
    expect: calls.pay | length == 1
