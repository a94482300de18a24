model: openai-chat:stub
output: [yes, no]
output_mode: {prompted: "Answer with JSON that fits {{ schema }}"}
