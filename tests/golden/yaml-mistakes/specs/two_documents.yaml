model: openai-chat:stub
---
model: openai-chat:stub
