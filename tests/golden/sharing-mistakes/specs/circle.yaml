model: openai-chat:stub
imports: [_a.yaml]
output: FromA
