model: openai-chat:stub
tools:
  total:
    description: The total.
    params: {order_id: string}
    returns: string
    python: shop:get_total
