# agentc run refund "Order B42 arrived broken." --deps '{"customer_name": "Ada"}'
# It needs the shop: run `python -m examples.refund_shop`, and set the variables that it prints.
description: Settles a customer's refund request.
model: [anthropic:claude-sonnet-5-5, openai:gpt-5.6-terra]

types:
  Order:
    fields:
      id: string
      total: {type: number, min: 0}
      refunded: {type: number, min: 0, description: What has been paid back so far.}
      items: list of string
  Resolved:
    description: The refund was paid.
    fields:
      amount: {type: number, min: 0}
      reply: {type: string, description: What to tell the customer.}
  Escalate:
    description: No refund was paid, and a person has to take over.
    fields:
      reason: string

deps:
  customer_name: string
  shop_url: {type: url, env: SHOP_URL}
  shop_token: {type: secret, env: SHOP_TOKEN}

instructions: |
  You settle refunds for {{ deps.customer_name }}. Look the order up, then pay back what was broken or never arrived.
  If a payment is denied or fails, escalate.

x-headers: &headers
  Authorization: "Bearer {{ deps.shop_token }}"

tools:
  get_order:
    description: Look an order up.
    params:
      order_id: string
    returns: Order
    http:
      method: GET
      url: "{{ deps.shop_url }}/orders/{{ args.order_id }}"
      headers: *headers
      select: order
  pay_refund:
    description: Pay money back for an order.
    params:
      order_id: string
      amount: {type: number, min: 0.01}
    returns:
      paid: number
    http:
      method: POST
      url: "{{ deps.shop_url }}/orders/{{ args.order_id }}/refunds"
      headers: *headers
      json:
        amount: "{{ args.amount }}"
    checks:
      - assert: args.order_id in calls.get_order | map(attribute="result.id") | list
        message: Look the order up first.
    # One payment at a time, and the sum counts, so that a large refund cannot be split into small ones.
    sequential: true
    approval: args.amount + calls.pay_refund | map(attribute="result.paid") | sum > 100

output: Resolved or Escalate
output_checks:
  - assert: output is Escalate or output.amount == calls.pay_refund | map(attribute="result.paid") | sum | round(2)
    message: The amount must be what pay_refund has paid. If nothing was paid, escalate.
retries: {tools: 2, output: 2}

# `agentc test refund` runs these with no model and no shop.
x-broken-lamp: &broken-lamp
  prompt: The lamp of order B42 arrived broken.
  deps: {customer_name: Ada}
  tools:
    get_order: {id: B42, total: 140, refunded: 0, items: [lamp]}
    pay_refund: {paid: 140}

tests:
  a large refund is paid once a person agrees:
    <<: *broken-lamp
    approve: true
    script:
      - {call: get_order, args: {order_id: B42}}
      - {call: pay_refund, args: {order_id: B42, amount: 140}}
      - output: {kind: Resolved, value: {amount: 140, reply: Your 140 are on their way.}}
    expect:
      - output is Resolved
      - calls.pay_refund | length == 1

  a denied refund cannot be reported as paid:
    <<: *broken-lamp
    approve: false
    script:
      - {call: get_order, args: {order_id: B42}}
      - {call: pay_refund, args: {order_id: B42, amount: 140}}
      - output: {kind: Resolved, value: {amount: 140, reply: Your 140 are on their way.}}
      - output: {kind: Escalate, value: {reason: The refund was denied.}}
    expect:
      - output is Escalate
      - calls.pay_refund | length == 0
