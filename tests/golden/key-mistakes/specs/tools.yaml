model: openai-chat:stub
tools:
  get order: {description: x, python: shop/orders.py:get}
  final_result: {description: x, python: a:b}
  idle:
    parameters: {a: string}
    checks:
      - assert: args.a
