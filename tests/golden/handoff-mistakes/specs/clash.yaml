model: ollama:llama3.2
tools:
  transfer_to_plain: {description: Pay., external: true}
handoffs:
  plain: {if: "true"}
