# One file is one agent, and the file's name is the agent's name. Copy this file to make another.
# After each change, run `agentc build`: it points at any mistake and says how to mend it.
description: Reads a customer's feedback and says what to do about it.

# Who does the work, as provider:name.
#   On this computer: install Ollama and run `ollama pull qwen3`.
#   Hosted: write openai-chat:gpt-5-mini here, and put your key in the environment variable OPENAI_API_KEY.
model: ollama:qwen3

# Facts that can differ from run to run. Give them like this: --deps '{"business": "a bike shop"}'
deps:
  business: {type: string, default: a small cafe}

# What the model is told. Double braces are filled in from deps.
instructions: |
  You read customer feedback for {{ deps.business }}.
  Report only what the customer said, and keep it short.

# What comes back. An answer of any other shape is sent back to the model to correct.
output:
  mood: [happy, mixed, unhappy]   # exactly one of these
  summary:
    type: string
    description: The feedback in one sentence.
  problems:
    type: list of string
    description: Each thing that the customer complained about. Empty if there was none.
  needs_reply:
    type: boolean                 # true or false
    description: Whether the customer asked a question or expects an answer.

# `agentc test` runs these. The script stands in for the model. To test the model itself, remove the script and
# run `agentc test --record`: its replies are then kept, and played back from there on.
tests:
  a complaint is noticed:
    prompt: Lovely coffee, but we waited half an hour.
    script:
      - output: {mood: mixed, summary: Good coffee and a long wait., problems: [A long wait], needs_reply: false}
    expect:
      - output.mood != "happy"
      - output.problems | length > 0
