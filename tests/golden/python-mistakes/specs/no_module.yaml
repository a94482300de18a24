model: openai-chat:stub
tools:
  total:
    description: The total.
    params: {day: optional date}
    returns: {total: decimal}
    python: billing.totals:get_total
    context: true
