model: openai-chat:stub
imports: [_order.yaml, ../../_x.yaml, unmet.yaml]
output: Order
