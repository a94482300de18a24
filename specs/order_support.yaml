# agentc run order_support "Where is order A100?" --deps '{"customer_id": "ada", "customer_name": "Ada"}'
description: Answers a signed-in customer's questions about their orders, and cancels those not yet shipped.
model: ollama:qwen3

types:
  OrderId: {type: string, pattern: "^[A-Z][0-9]+$", description: An order's id such as B42.}
  Order:
    fields:
      id: OrderId
      status: [processing, shipped, delivered, cancelled]
      items: list of string
      total: decimal
      arrives: optional date

# The application says who is signed in. The model cannot choose, so it cannot reach anyone else's orders.
deps:
  customer_id: string
  customer_name: string

instructions: |
  You help {{ deps.customer_name }} with their orders. Today is {{ run.today }}.
  Look an order up before you say anything about it. Cancel an order only when asked to.
  Keep replies short and friendly.

tools:
  get_order:
    description: Look up one order by its id.
    params:
      order_id: OrderId
    returns: Order
    python: examples.shop:get_order
    context: true
  list_orders:
    description: List all of the customer's orders.
    returns: list of Order
    python: examples.shop:list_orders
    context: true
  cancel_order:
    description: Cancel an order that is still processing. This cannot be undone.
    params:
      order_id: OrderId
    returns: Order
    python: examples.shop:cancel_order
    context: true
    sequential: true
    checks:
      - assert: args.order_id in (calls.get_order | map(attribute="result.id") | list)
        message: Look {{ args.order_id }} up with get_order before you cancel it.

output:
  reply: {type: string, description: What to say to the customer.}
  needs_person:
    type: boolean
    description: True for refunds, complaints and whatever else the tools cannot do.

retries: 2
limits: {requests: 8}
tool_timeout: 10s

tests:
  an order is looked up:
    prompt: Where is order A100?
    deps: {customer_id: ada, customer_name: Ada}
    tools:
      get_order: {id: A100, status: shipped, items: [kettle], total: 39.90, arrives: 2027-01-04}
    expect:
      - calls.get_order | length == 1
      - calls.get_order[0].args.order_id == "A100"
      - calls.cancel_order | length == 0
