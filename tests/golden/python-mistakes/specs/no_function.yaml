model: openai-chat:stub
tools:
  total:
    description: The total.
    python: shop:get_totals
