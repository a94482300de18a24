model: x
types: {Sku: strng}
deps: {a: {type: string, default: x}}
