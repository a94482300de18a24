description: Helps {{ deps.customer }}.
metadata: {team: support}
model:
  - {name: "openai-chat:first", when: run.step == 1, settings: {seed: 1}}
  - openai-chat:stub
model_settings: {temperature: 0}
imports: _shop.yaml
types:
  Resolved:
    fields: {order: Order, copies: {type: integer, enum: [1, 2]}, ticket: uuid, at: datetime}
  Escalate:
    fields: {reason: string}
deps:
  customer: string
  shop: {python: "frozen_shop:Shop"}
  shop_url: {type: url, env: SHOP_URL}
  tools_url: {type: url, env: TOOLS_URL}
  token: {type: secret, env: SHOP_TOKEN}
input:
  message: string
  photo: optional file
prompt: "{{ input.message | trim | truncate(80) }}"
system_prompt: Today is {{ run.today }}.
instructions: "You help {{ deps.customer }}: {{ [1.5, 2] | tojson }} {{ deps.customer | matches('^A') }}."
tools:
  get_order:
    description: Look an order up.
    params: {id: string}
    returns: Order
    python: frozen_shop:get_order
    context: true
    prepare: frozen_shop:prepare
    timeout: 60s
  note:
    description: Leave a note.
    params: {text: string, more: optional string}
    when: calls.get_order | length > 0
    checks: {assert: args.text | length > 1, message: Too short.}
    sequential: true
    http:
      method: POST
      url: "{{ deps.shop_url }}/notes/{{ args.text }}"
      headers: {Authorization: "Bearer {{ deps.token }}"}
      json: {more: "{{ args.more }}"}
      select: id
  translate:
    agent: translator
    deps: {language: "'Dutch'"}
  ask:
    description: Ask the warehouse.
    returns: boolean
    external: true
    defer_loading: true
toolsets:
  stock:
    openapi: _stock.json
    base_url: "{{ deps.shop_url }}"
  remote:
    mcp:
      url: "{{ deps.tools_url }}/mcp"
    include: [pay]
capabilities:
  - returns
  - compaction: {max_input_tokens: 100000}
  - python: frozen_shop:Greeting
    args: {word: Hello}
output: Resolved or Escalate
output_checks:
  - python: frozen_shop:is_sound
  - {assert: output is Escalate or output.order.total > 0, message: No.}
retries: 2
limits: {requests: 20, duration: 10m}
