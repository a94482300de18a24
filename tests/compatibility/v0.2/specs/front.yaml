model: {name: "openai-chat:stub", price: {input: 1, output: 2}}
instructions: Greet.
limits: {cost: 1}
handoffs: [cashier]
