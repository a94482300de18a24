model: openai-chat:stub
types:
  Order:
    id: string
    total: number
output: Order
