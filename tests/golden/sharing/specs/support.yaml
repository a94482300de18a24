model: openai-chat:stub
imports: [_shop.yaml, _shared/types.yaml]
deps:
  customer_id: email
  note: [new, returning]
output: Order
output_checks:
  - assert: calls.get_order
    message: Look the order up first.
