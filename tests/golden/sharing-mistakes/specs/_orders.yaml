deps: {customer_id: string, limit: {type: integer, min: 1}}
types: {Order: {fields: {id: string}}}
tools:
  get_order: {description: x, python: shop:get_order}
