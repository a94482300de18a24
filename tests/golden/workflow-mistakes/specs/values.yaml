model: ollama:qwen3
types:
  Approved: {fields: {by: string}}
  Rejected: {fields: {by: string}}
deps:
  token: {type: secret, env: TOKEN}
input: {count: optional integer, name: string}
output: Approved or Rejected
agents:
  writer:
    deps: {tone: [warm, dry]}
tools:
  order:
    params: {code: string, count: {type: integer, min: 1}}
    returns: integer
    external: true
steps:
  - {tool: order, args: {code: input.name, count: 0}}
  - {tool: order, args: {code: "{input.name}", count: "{{ input.count }}"}}
  - {tool: order, args: {cod: a, count: "{{ input.name }}"}}
  - {tool: order}
  - {id: total, tool: order, args: {code: a, count: 1}, on_error: [{value: many}]}
  - {value: "{{ deps.token }}"}
  - {value: {all: "{{ deps }}"}}
  - {tool: order, args: {code: "{{ deps.token }}", count: 1}}
  - {id: sure, ask: "Is it {{ deps.token }}?"}
  - {fail: "Not {{ deps.token }}", when: input.count}
  - {agent: writer, prompt: Hello.}
  - {agent: writer, deps: {tone: wram}}
  - {agent: writer, deps: {tone: dry}, thread: talk}
  - {agent: writer, deps: {tone: dry}, input: {name: Ada}}
  - for_each: [a, b]
    concurrency: 2
    steps: [{agent: writer, deps: {tone: dry}, thread: talk, prompt: item}]
  - {return: {by: "{{ deps.token }}"}, when: input.name == "a"}
  - {return: {kind: Aproved, value: {by: Ada}}, when: input.name == "b"}
  - value: "{{ input.name }}"
