model: openai-chat:stub
output:
	reply: string
