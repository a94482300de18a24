imports: [_shared/types.yaml]
deps:
  customer_id: string
  note: optional string
tools:
  get_order:
    description: Look an order up.
    params: {order_id: string}
    returns: Order
    python: shared_shop:get_order
    context: true
    checks:
      - assert: calls.get_order | length < 3
        message: That is enough for {{ deps.customer_id }}.
