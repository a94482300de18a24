# agentc run research "Should a small bakery deliver by bicycle?"
description: Splits a question into parts, works on them at once, and writes a report.
model: anthropic:claude-sonnet-5-5
output: {report: string, doubts: list of string}
limits: {requests: 30}

agents:
  planner:
    instructions: Split the question into at most five smaller ones that can be answered apart.
    output: {questions: list of string}
  researcher:
    instructions: Answer the question in one paragraph. Say so where you are not sure.
    output: {question: string, answer: string}
  writer:
    instructions: Write a short report that answers the question from these findings alone.
  sceptic:
    instructions: List the claims in these findings that a reader should check.
    output: {doubts: list of string}

steps:
  - id: plan
    agent: planner
    prompt: "{{ prompt }}"

  - id: findings
    for_each: steps.plan.questions
    as: question
    concurrency: 3
    on_error: skip  # The report is written from the parts that got an answer.
    steps:
      - id: finding
        agent: researcher
        prompt: "{{ question }}"
        timeout: 2m
        retries: 1
  - fail: No part of the question got an answer.
    when: not steps.findings

  - parallel:
      - id: report
        agent: writer
        prompt: "Question: {{ prompt }}\nFindings: {{ steps.findings }}"
      - id: review
        agent: sceptic
        prompt: "{{ steps.findings }}"
  - return: {report: "{{ steps.report }}", doubts: "{{ steps.review.doubts }}"}

tests:
  a part that fails is left out:
    prompt: Should a small bakery deliver by bicycle?
    steps:
      plan: {questions: ["What does it cost?", "How far can it go?"]}
    step_cases:
      - {step: finding, index: 1, fails: The model is overloaded.}
    script:
      - output: {question: "How far can it go?", answer: About five kilometres.}
      - output: {doubts: [The range depends on the hills.]}
      - output: It pays within five kilometres.
    expect:
      - steps.findings | length == 1
      - output.report == "It pays within five kilometres."
      - output.doubts | length == 1

  no report is written without findings:
    prompt: Should a small bakery deliver by bicycle?
    steps:
      plan: {questions: ["What does it cost?"]}
    step_cases:
      - {step: finding, fails: The model is overloaded.}
    fails: No part of the question got an answer.
