model: ollama:qwen3
instructions: Be brief.
sub_agents: [writer]
tasks: [write]
agents:
  writer:
    name: Writer
    instructions: Write.
steps:
  - name: first
    agent: writer
    prompt: Hello.
    next: second
  - id: second
    agent: writer
    with: {topic: spring}
    needs: [first]
  - run: echo done
  - uses: writer
    depends_on: second
  - goto: first
  - writer
  - prompt: Go on.
  - if: prompt == "a"
    agent: writer
  - ask: Sure?
    timeout: 5s
    retries: 2
  - value: 1
    on_error: continue
