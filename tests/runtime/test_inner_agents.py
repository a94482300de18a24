"""What passes between an agent and another that is its tool: events on the way out, and files on the way in."""

import asyncio
import json

import pytest

from agentc_runtime import (
    Approve,
    File,
    FilePart,
    FinalResultEvent,
    NestedEvent,
    PartDeltaEvent,
    Paused,
    ToolCallPart,
)
from agentc_runtime.testing import ScriptedModel

SCAN = File.from_bytes(b"\x89PNG\r\n and so on", "scan.png")
SEEING = "model: openai-chat:gpt-4o\n"
READER = SEEING + "input: {scan: file, question: string}\nprompt: '{{ input.question }}'\n"
CALLER = (
    SEEING
    + """
input: {scan: file}
prompt: Have it read.
tools:
  read:
    description: Read it.
    agent: reader
    approval: true
    input: INPUT
"""
)


def test_events_of_agents_at_any_depth_are_wrapped_once(scratch):
    scratch.spec("inner", "output: {due: date}")
    scratch.spec("middle", "tools: {ask: {description: Ask., agent: inner}}")
    agent = scratch.agent("tools: {ask: {description: Ask., agent: middle}}").agent
    calls = [ToolCallPart("ask", {"prompt": "When?"}, call_id) for call_id in "ab"]
    model = ScriptedModel([*calls, ToolCallPart("final_result", {"due": "2030-01-02"}), "In January.", "Soon."])

    async def read():
        async with agent.stream("When?", model=model) as run:
            return [(event, json.loads(run.dump_event(event))) async for event in run]

    events = asyncio.run(read())
    assert (
        "".join(event.delta for event, _ in events if isinstance(event, PartDeltaEvent) and event.step == 2) == "Soon."
    )
    ends = [
        each for event, each in events if isinstance(event, NestedEvent) and isinstance(event.event, FinalResultEvent)
    ]
    assert [(each["kind"], each["path"], each["agent"], each["event"]["output"]) for each in ends] == [
        ("nested", "a/b", "inner", {"due": "2030-01-02"}),
        ("nested", "a", "middle", "In January."),
    ]


def test_a_tool_passes_its_callers_file_on_even_after_a_pause(scratch):
    scratch.spec("reader", READER)
    module = scratch.agent(CALLER.replace("INPUT", '{scan: "{{ input.scan }}"}'))
    model = ScriptedModel([ToolCallPart("read", {"question": "How much?"}, "a"), "Ten.", "It is ten."])
    paused = Paused.from_json(module.agent.run_sync(module.Input(scan=SCAN), model=model).to_json())
    assert module.agent.resume_sync(paused, {"a": Approve()}, model=model).output == "It is ten."
    assert list(model.requests[0].parameters.tools[0].parameters["properties"]) == ["question"]
    prompt, file = model.requests[1].messages[0].parts
    assert (prompt.content, type(file), file.name) == ("How much?", FilePart, "scan.png")


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ("{question: Why}", "which a model cannot give"),
        ('{scans: "{{ input.scan }}"}', "has no field 'scans'"),
        ("{scan: input.scan}", "to be file, but this is string"),
    ],
)
def test_an_input_that_does_not_fit_is_reported(scratch, given, words):
    scratch.spec("reader", READER)
    scratch.spec("caller", CALLER.replace("INPUT", given))
    [found] = scratch.build()
    assert words in found["message"]
