model: openai-chat:stub
types:
  Paid: {description: The refund was paid., fields: {note: string}}
  Refused: {fields: {note: string}}
output: Paid or Refused
