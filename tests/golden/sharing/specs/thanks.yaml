model: openai-chat:stub
imports: _shared/types.yaml
input: {order: Order}
prompt: Thank {{ input.order.buyer.name }}.
