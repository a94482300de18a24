description: Pays money back.
model: {name: "openai-chat:stub", price: {input: 1, output: 2}}
instructions: Pay back.
tools:
  pay: {description: Pay., params: {amount: integer}, value: "{{ args.amount }}", approval: true}
