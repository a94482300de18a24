model: openai-chat:bench
instructions: You answer questions about orders. Look things up before you answer.
tools:
  get_order:
    description: Look an order up.
    params: {order_id: string}
    returns: {id: string, customer_id: string, items: list of string, total: number}
    python: speed_tools:get_order
  get_shipment:
    description: Look an order's shipment up.
    params: {order_id: string}
    returns: {order_id: string, carrier: string, days: integer}
    python: speed_tools:get_shipment
  get_customer:
    description: Look a customer up.
    params: {customer_id: string}
    returns: {id: string, name: string, tier: string}
    python: speed_tools:get_customer
output: {reply: string, days: integer, needs_person: boolean}
limits: {requests: 1000}
