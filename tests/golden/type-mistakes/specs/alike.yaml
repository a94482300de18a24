model: openai-chat:stub
types:
  Card: {fields: {id: string}}
  Bank: {fields: {id: string}}
output: list of (Card or Bank)
