model: openai-chat:stub
instructions: "Save to C:\users"
