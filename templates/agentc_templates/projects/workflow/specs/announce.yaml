# agentc run announce "The office is closed on Friday."
description: Drafts an announcement, has it reviewed, and asks a person to agree.

# Who does the work, as provider:name.
#   On this computer: install Ollama and run `ollama pull qwen3`.
#   Hosted: write openai-chat:gpt-5-mini here, and put your key in the environment variable OPENAI_API_KEY.
model: ollama:qwen3

output:
  agreed: boolean
  text: string

# The agents that the steps below can run.
agents:
  writer:
    instructions: Write an announcement of at most three sentences for the whole team.
  editor:
    instructions: Check that this announcement is clear and friendly. If it is not good, say what to change.
    output: {good: boolean, advice: string}

# The steps run from top to bottom. A step with an 'id' gives its value to the later ones, as steps.ID.
steps:
  - repeat: 3
    until: steps.verdict.good
    steps:
      - id: draft
        agent: writer
        thread: drafts  # The writer remembers its earlier drafts.
        # The first round has no advice yet, so it starts from what you typed.
        prompt: "{{ previous.verdict.advice | default(prompt) }}"
      - id: verdict
        agent: editor
        prompt: "{{ steps.draft }}"

  # The run waits here for a person.
  - id: agreed
    ask: "Is this ready to go out?\n{{ steps.draft }}"
    returns: boolean

  - return: {agreed: "{{ steps.agreed }}", text: "{{ steps.draft }}"}

# `agentc test` runs this with no model, since it gives the value of each step that would need one.
tests:
  a draft is written again until it is good:
    prompt: The office is closed on Friday.
    steps:
      verdict: {good: true, advice: ""}
      agreed: true
    step_cases:
      - {step: draft, index: 1, result: Closed Friday.}
      - {step: verdict, index: 1, result: {good: false, advice: Be friendlier.}}
      - {step: draft, index: 2, result: Our office is closed on Friday. Enjoy the day!}
    expect:
      - output.agreed
      - '"Enjoy" in output.text'
