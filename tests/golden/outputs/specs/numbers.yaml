model: openai-chat:stub
output: list of integer
output_mode: native
