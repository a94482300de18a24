description: Translates a text.
model: openai-chat:stub
deps_schema:
  type: object
  properties:
    language: {type: string, not: {const: Latin}}
instructions: Translate into {{ deps.language | default("English") }}.
