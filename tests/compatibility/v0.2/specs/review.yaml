model: openai-chat:stub
deps:
  team: {type: string, default: support}
input: {body: string}
output: {reply: string, agreed: boolean}
agents:
  classify:
    instructions: Sort mail for {{ deps.team }}.
    output: {topic: [spam, order], codes: list of string}
  draft:
    instructions: Write a reply.
tools:
  note:
    description: Keep a note.
    params: {text: string}
    python: notes:note
    approval: true
steps:
  - id: triage
    agent: classify
    prompt: "{{ input.body }}"
  - match: steps.triage.topic
    cases:
      spam:
        - return: {reply: "", agreed: false}
      order:
        - id: codes
          for_each: steps.triage.codes
          steps:
            - value: "{{ item | upper }}"
  - repeat: 1
    steps:
      - id: reply
        agent: draft
        prompt: "Round {{ loop.index }}: {{ previous.reply | default(steps.codes | join(', ')) }}"
  - parallel:
      - {id: first, tool: note, args: {text: one}}
      - {id: second, tool: note, args: {text: two}}
      - id: agreed
        ask: "Send this?\n{{ steps.reply }}"
        returns: boolean
  - return: {reply: "{{ steps.reply }}", agreed: "{{ steps.agreed }}"}
tests:
  it drafts:
    input: {body: Where is a1}
    tools: {note: kept}
    approve: true
    steps: {agreed: true}
    expect:
      - output.reply == "It is on its way."
