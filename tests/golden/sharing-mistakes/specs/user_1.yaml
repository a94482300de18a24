model: openai-chat:stub
imports: [_broken.yaml]
deps: {a: string}
output: Sku
