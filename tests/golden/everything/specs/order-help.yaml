x-careful: &careful {retries: 3, timeout: 500ms}

description: Helps {{ deps.customer }} with an order.
metadata: {team: support}
model:
  - name: openai-chat:large
    base_url: http://localhost:8080/v1
    api_key_env: LOCAL_KEY
    settings: {temperature: 0}
  - ollama:small:3b
model_settings: {temperature: 0.2, max_tokens: 800, stop: END, thinking: off, timeout: 2m}

types:
  Money: {type: decimal, min: 0}
  Order:
    description: An order as the shop keeps it.
    fields:
      id: {type: string, pattern: "^[A-Z][0-9]+$", examples: [A17]}
      total: Money
      placed: date
      items: {type: list of string, min_length: 1}

deps:
  customer: string
  tier: {type: string, enum: [free, pro], default: free}
  language: optional string
  shop: {python: shop_client:Shop}

input:
  message: string
  from: email
prompt: "{{ input.from }} writes: {{ input.message }}"

system_prompt: Today is {{ run.today }}.
instructions:
  - file: _shared/tone.md
  - |
    You help {{ deps.customer }}.
    {% if deps.tier == "pro" %}
    Be generous.
    {% endif %}
    Reply in {{ deps.language | default("English") }}.

tools:
  get_order:
    <<: *careful
    description: Look an order up.
    params:
      order_id: string
    returns: Order
    python: shop_tools:get_order
    context: true
  export:
    description: Export an order.
    params:
      schema: [short, full]
      copies: {type: integer, min: 1, default: 1}
    python: shop_tools:export
    sequential: true
    checks:
      - assert: calls.get_order | length > 0
        message: Look the order up first.

output:
  reply: string
  buyer:
    fields:
      mood: [calm, upset]
output_checks:
  - python: shop_tools:is_polite
end_strategy: early
retries: 2
limits: {requests: 10, total_tokens: 20000, duration: 5m}
tool_timeout: 10
