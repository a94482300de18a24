model:
  name: llama3.2:3b
  api_key: not-to-be-shown
