model: openai-chat:stub
imports: [_orders.yaml]
deps: {customer_id: string, limit: {type: integer, min: 1}}
types: {Order: string}
tools:
  get_order: {description: x, python: shop:get_order}
