model: ollama:llama3.2
deps:
  city: {type: string, description: "Near {{ deps.tier }}"}
  price: number
instructions:
  - |
    {city} ${city} {deps.city} ${{ deps.city }}
    These are fine: ${{ deps.price }} {"city": 1} {other} {% raw %}{deps.city}{% endraw %}
  - _tone.md
  - '{% include "_tone.md" %}'
