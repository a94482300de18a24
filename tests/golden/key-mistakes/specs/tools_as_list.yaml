model: openai-chat:stub
tools:
  - name: get_order
