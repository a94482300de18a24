# specs/action_items.yaml
model: ollama:qwen3
deps:
  team: list of string
instructions: List who promised what in these meeting notes. The team is {{ deps.team | join(", ") }}.
types:
  Action:
    fields: {owner: string, task: string}
output: list of Action
