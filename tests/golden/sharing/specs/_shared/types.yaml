types:
  Order:
    fields:
      id: string
      buyer: {fields: {name: string}}
  Unused: string
