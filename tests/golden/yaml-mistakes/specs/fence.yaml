```yaml
model: openai-chat:stub
```
