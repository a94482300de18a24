model: openai-chat:stub
imports: [_orders.yaml]
deps: {limit: integer}
