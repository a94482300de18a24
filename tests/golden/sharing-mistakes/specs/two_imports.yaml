model: openai-chat:stub
imports: [_orders.yaml, _more_orders.yaml]
deps: {customer_id: string, limit: {type: integer, min: 1}}
