"""What a workflow promises when it pauses, fails and is watched."""

import asyncio
import gc
import weakref

import pytest
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from agentc_runtime import (
    Approve,
    File,
    FinalResultEvent,
    ModelError,
    NestedEvent,
    PartDeltaEvent,
    Paused,
    Return,
    StepEndEvent,
    StepFailed,
    StepNode,
    ToolCallPart,
    UsageLimitExceeded,
)
from agentc_runtime.testing import FunctionModel, ScriptedModel
from support import project

SCAN = File.from_bytes(b"\x89PNG\r\n and so on", "scan.png")
NOTES = """
import asyncio

from agentc_runtime import ToolFailed

seen = []


async def note(text: str) -> str:
    seen.append(text)
    await asyncio.sleep(60 * (text == "slow"))
    if text == "bad":
        raise ToolFailed("It is bad.")
    return text
"""
NOTE = "{description: Note it., params: {text: string}, returns: string, python: 'notes:note'}"
TOOLS = f"tools:\n  note: {NOTE}\n  pay: {NOTE[:-1]}, approval: true}}\n"
WRITER = f"agents:\n  writer: {{instructions: Write., tools: {{note: {NOTE}}}}}\n"
TWO_STEPS = WRITER + "steps: [{id: one, agent: writer, prompt: Go}, {id: two, value: '{{ steps.one }}!'}]"


@pytest.fixture(autouse=True)
def _notes(scratch):
    scratch.write("notes.py", NOTES)


def stored(paused):
    return Paused.from_json(paused.to_json())


@pytest.mark.parametrize("inner_step", ["agent: inner, prompt: Go", "agent: middle, prompt: Go"])
def test_a_changed_workflow_at_any_depth_is_refused_before_anything_runs(scratch, inner_step):
    inner = TOOLS + "steps: [{id: first, tool: note, args: {text: first}}, {id: name, ask: 'Who?'}]"
    scratch.spec("middle", "tools: {work: {description: Work., agent: inner}}")
    branches = f"[{{id: paid, tool: pay, args: {{text: paid}}}}, {{id: got, {inner_step}, on_error: skip}}]"
    outer = TOOLS + f"steps: [{{parallel: {branches}}}, {{return: '{{{{ steps.paid }}}} {{{{ steps.got or 0 }}}}'}}]"

    def built(text):
        project.close()
        scratch.spec("inner", text)
        return scratch.agent(outer).agent, scratch.load("notes").seen

    model = ScriptedModel([ToolCallPart("work", {"prompt": "Go"}, "a"), "Ada"])
    paused = stored(built(inner)[0].run_sync("Go", model=model))
    decisions = {call.tool_call_id: Approve() if call.kind == "approval" else Return("Ada") for call in paused.pending}
    agent, seen = built(inner.replace("id: first", "id: renamed"))
    with pytest.raises(ValueError, match="its step 'first' no longer fits"):
        agent.resume_sync(paused, decisions, model=model)
    assert seen == []
    agent, seen = built(inner)
    assert (agent.resume_sync(paused, decisions, model=model).output, seen) == ("paid Ada", ["paid"])


@pytest.mark.parametrize(("text", "tries"), [("bad", 3), ("slow", 1)])
def test_a_tool_is_tried_again_only_if_its_outcome_is_known(scratch, text, tries):
    agent = scratch.agent(
        TOOLS + "steps: [{id: it, tool: note, args: {text: '{{ prompt }}'}, retries: 2, timeout: 0.2}]"
    ).agent
    with pytest.raises(StepFailed) as raised:
        agent.run_sync(text)
    assert (raised.value.step, scratch.load("notes").seen) == ("it", [text] * tries)


def test_an_agent_is_started_again_only_if_the_outcomes_of_its_calls_are_known(scratch):
    agent = scratch.agent(WRITER + "steps: [{agent: writer, prompt: Go, retries: 1, timeout: 0.5}]").agent
    assert agent.run_sync("", model=ScriptedModel([ModelError("Down."), "Done"])).output == "Done"
    model = ScriptedModel([ToolCallPart("note", {"text": "slow"}), "Done"])
    with pytest.raises(StepFailed, match=r"timed out.*do not repeat"):
        agent.run_sync("", model=model)
    assert len(model.requests) == 1


def test_the_workflows_limits_cannot_be_handled(scratch):
    steps = "steps: [{agent: writer, prompt: Go, retries: 3, on_error: [{return: Never}]}]"
    agent = scratch.agent(WRITER + "limits: {requests: 1}\n" + steps).agent
    with pytest.raises(UsageLimitExceeded):
        agent.run_sync("", model=ScriptedModel([ToolCallPart("note", {"text": "a"}), "Done"]))


def test_a_file_reaches_a_step_after_a_pause_and_attachments_are_refused(scratch):
    module = scratch.agent("""
        model: openai-chat:gpt-4o
        input: {scan: file}
        agents: {reader: {input: {scan: file}, prompt: Read it.}}
        steps: [{id: why, ask: 'Why?'}, {agent: reader, input: {scan: "{{ input.scan }}"}}]
    """)
    with pytest.raises(ValueError, match="takes no attachments"):
        module.agent.run_sync(module.Input(scan=SCAN), attachments=[SCAN])
    paused, model = stored(module.agent.run_sync(module.Input(scan=SCAN))), ScriptedModel(["Ten."])
    module.agent.resume_sync(paused, {"why": Return("Because.")}, model=model)
    assert model.requests[0].messages[0].parts[1].name == "scan.png"


def test_a_stream_and_iter_show_the_steps(scratch):
    agent = scratch.agent(TWO_STEPS).agent

    async def watch():
        async with agent.stream("", model=ScriptedModel(["Hello"])) as run:
            events = [event async for event in run]
        async with agent.iter("", model=ScriptedModel(["Hello"])) as run:
            return events, [node.path async for node in run if isinstance(node, StepNode)]

    events, paths = asyncio.run(watch())
    inner = [
        (e.path, e.event.delta) for e in events if isinstance(e, NestedEvent) and isinstance(e.event, PartDeltaEvent)
    ]
    assert (inner, paths) == ([("one", "Hello")], ["one", "two"])
    assert [event.path for event in events if isinstance(event, StepEndEvent)] == paths
    assert [event.output for event in events if isinstance(event, FinalResultEvent)] == ["Hello!"]


def test_spans_nest_as_the_steps_do(scratch, monkeypatch):
    provider, exporter = TracerProvider(), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    monkeypatch.setattr(trace, "get_tracer_provider", lambda: provider)
    scratch.agent(TWO_STEPS).agent.run_sync("", model=ScriptedModel(["Hello"]))
    spans = {span.context.span_id: span for span in exporter.get_finished_spans()}
    parents = {span.name.split()[0]: span.parent and spans[span.parent.span_id].name for span in spans.values()}
    assert (parents["step"], parents["invoke_agent"]) == ("invoke_workflow example", "step one")
    assert "gen_ai.request.model" not in [*spans.values()][-1].attributes


def test_a_finished_run_is_freed_without_the_garbage_collector(scratch):
    steps = """steps:
  - for_each: "['a', 'bad']"
    concurrency: 2
    on_error: skip
    steps: [{tool: note, args: {text: '{{ item }}'}, retries: 1}]
  - {agent: writer, prompt: Go}
"""
    agent = scratch.agent(f"tools: {{note: {NOTE}}}\n" + WRITER + steps).agent

    async def is_freed():
        model = FunctionModel(lambda messages, parameters: "Hello")
        await agent.run("", model=model)
        reference, model = weakref.ref(model), None
        await asyncio.sleep(0)
        return reference() is None

    gc.disable()
    try:
        assert asyncio.run(is_freed())
    finally:
        gc.enable()
