model: openai-chat:stub
tools:
  total:
    description: The total.
    params: {order: string}
    python: shop:get_total
