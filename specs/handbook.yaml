# agentc run handbook "How many days of leave do I get?"
description: Answers questions from the staff handbook, and quotes it.

# Who does the work, as provider:name.
#   On this computer: install Ollama and run `ollama pull qwen3`.
#   Hosted: write openai-chat:gpt-5-mini here, and put your key in the environment variable OPENAI_API_KEY.
model: ollama:qwen3

instructions: |
  You answer questions about the staff handbook. Always search it first, and use only what you find.
  Quote the sentence that your answer rests on. If the handbook has no answer, say so and give no sources.

tools:
  search_handbook:
    description: Find passages in the staff handbook.
    search:
      files: _handbook            # Markdown, text, HTML, PDF and Word files, in any language
      results: 3

output:
  answer: string
  sources: list of citation       # a quote that is not in its document goes back to the model

output_checks:
  - assert: calls.search_handbook | length > 0
    message: Search the handbook with search_handbook before you answer.

retries: 3

# `agentc test` runs these with no model. They search the real documents.
tests:
  the right section is found:
    prompt: How many days of leave do I get?
    real_tools: [search_handbook]
    script:
      - {call: search_handbook, args: {query: days of leave a year}}
      - output:
          answer: 25 days a year.
          sources: [{source: time-off.md, quote: Full-time staff get 25 days of paid leave a year}]
    expect:
      - calls.search_handbook[0].result[0].heading == "Annual leave"

  an invented quote is sent back:
    prompt: Can I bring my dog?
    real_tools: [search_handbook]
    script:
      - {call: search_handbook, args: {query: dog}}
      - output:
          answer: Yes, anywhere.
          sources: [{source: office.txt, quote: Dogs are welcome on every floor.}]
      - output:
          answer: Yes, on the ground floor.
          sources: [{source: office.txt, quote: Dogs are welcome on the ground floor.}]
    expect:
      - output.answer == "Yes, on the ground floor."
