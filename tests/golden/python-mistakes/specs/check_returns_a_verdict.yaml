model: openai-chat:stub
output_checks:
  - python: shop:is_fine
