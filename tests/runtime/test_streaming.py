"""What the reader of a streamed run sees, and what happens when it leaves."""

import asyncio
import json
import random
from contextlib import suppress
from contextvars import ContextVar

import pytest

from agentc_runtime import (
    AgentError,
    Model,
    ModelChoice,
    ModelError,
    ModelHTTPError,
    ModelResponse,
    ModelRetry,
    TextPart,
    ThinkingPart,
    ToolCallPart,
    ToolError,
    ToolFailed,
    UsageLimitExceeded,
)
from agentc_runtime import compiled as rt
from agentc_runtime.testing import ScriptedModel
from support.agents import answer_output, assert_sendable, call, final, make_agent, tool


class Telling(Model):
    """Streams as an async function of the sink does."""

    provider, name = "test", "telling"

    def __init__(self, tell):
        self.tell = tell

    async def request(self, messages, parameters):
        raise AssertionError("The run should stream.")

    async def stream(self, messages, parameters, sink):
        return await self.tell(sink)


async def work(how: str):
    await asyncio.sleep(0)
    if how != "ok":
        raise {"retry": ModelRetry, "fail": ToolFailed, "crash": OSError}[how](how)


def text_agent(*tools, **options):
    return make_agent(*tools, output=rt.TextOutput(), **options)


def read(agent, model=None):
    """The events of a run, and its result or error."""

    async def main():
        events = []
        try:
            async with agent.stream("go", model=model) as run:
                async for event in run:
                    assert json.loads(run.dump_event(event))["kind"] == event.kind
                    events.append(event)
        except AgentError as error:
            return events, error
        finally:
            assert len(asyncio.all_tasks()) == 1
        return events, run.result

    return asyncio.run(main())


def of(kind, events):
    return [event for event in events if event.kind == kind]


def with_models(*models, tools=()):
    """An agent that falls back from each to the next."""
    entries = (type("Entry", (rt.ModelEntry,), {"choice": ModelChoice(model)})("own") for model in models)
    return text_agent(*tools, models=[*entries])


def test_events_come_in_order():
    events, result = read(text_agent(work), ScriptedModel([ToolCallPart("work", '{"how":"ok"}'), "All done"]))
    assert " ".join(f"{event.step}:{event.kind}" for event in events) == (
        "1:part-start 1:part-delta 1:part-end 1:tool-call 1:tool-result "
        "2:part-start 2:part-delta 2:partial-output 2:part-delta 2:partial-output 2:part-end 2:final-result"
    )
    assert [event.output for event in of("partial-output", events)] == ["All", "All done"]
    assert events[-1].output == result.output == "All done"


@pytest.mark.parametrize("mode", ["tool", "native", "prompted"])
@pytest.mark.parametrize("strategy", ["early", "graceful", "exhaustive"])
def test_streamed_and_unstreamed_runs_end_alike(strategy, mode):
    rng = random.Random(strategy + mode)
    parts = [call("work", how=how) for how in ("ok", "ok", "ok", "retry", "fail", "crash")]
    parts += [final(0), final(1), final(2), call("ghost"), ToolCallPart("work", '{"how": '), call("alone", how="ok")]
    parts += [TextPart('{"value": 3}'), TextPart("Let me see."), TextPart(""), ThinkingPart("Hm, so"), ThinkingPart("")]
    tools = work, tool(work, name="alone", sequential=True)
    agent = make_agent(*tools, end_strategy=strategy, output=answer_output(mode=mode), limits=rt.Limits(requests=4))
    for _ in range(40):
        script = [rng.choices(parts, k=rng.randint(0, 4)) for _ in range(4)]
        try:
            plain = agent.run_sync("go", model=ScriptedModel(script))
        except AgentError as error:
            plain = error
        events, streamed = read(agent, ScriptedModel(script))
        assert (type(streamed), streamed.messages, streamed.usage) == (type(plain), plain.messages, plain.usage)
        responses = [message for message in plain.messages if isinstance(message, ModelResponse)]
        for step, response in enumerate(responses, 1):
            ends = [event for event in of("part-end", events) if event.step == step]
            assert sorted(repr(end.part) for end in ends) == sorted(map(repr, response.parts))
            for end in ends:
                told = "".join(e.delta for e in of("part-delta", events) if (e.step, e.index) == (step, end.index))
                assert told.strip() == (end.part.args_as_json() if end.part.kind == "tool-call" else end.part.content)
        if isinstance(plain, AgentError):
            assert str(streamed) == str(plain)
        else:
            assert events[-1].output == streamed.output == plain.output
            answered = [event.result.tool_call_id for event in of("tool-result", events)]
            assert sorted(answered) == sorted(event.call.tool_call_id for event in of("tool-call", events))


def test_the_response_completes_what_the_model_told():
    parts = [ThinkingPart(""), TextPart("Hello there"), ThinkingPart("untold")]

    async def tell(sink):
        sink.text("a", "Hello")
        return ModelResponse(parts)

    events, _ = read(text_agent(), Telling(tell))
    assert [(e.index, e.delta) for e in of("part-delta", events)] == [(0, "Hello"), (0, " there"), (2, "untold")]
    assert [e.part for e in of("part-end", events)] == [parts[1], parts[0], parts[2]]


def test_a_call_starts_once_it_has_a_name():
    async def tell(sink):
        sink.tool_call(0, '{"value"', call_id="c1")
        sink.tool_call(0, ": 5}", name="final_result")
        return ModelResponse([ToolCallPart("final_result", '{"value": 5}', "c1")])

    events, _ = read(make_agent(), Telling(tell))
    assert events[0].part == ToolCallPart("final_result", "", "c1")
    assert events[1].delta == '{"value": 5}'


def test_retries_say_what_to_discard():
    async def tell(sink):
        sink.text(0, "void")
        sink.restart("cut off")
        sink.text(0, "also void")
        raise ModelError("gave up")

    events, result = read(with_models(Telling(tell), ScriptedModel([" ", "fine"])))
    retries = [(event.step, event.cause, event.discard_parts) for event in of("retry", events)]
    assert retries[:3] == [(1, "transport", True), (1, "fallback", True), (1, "model", False)]
    assert of("retry", events)[1].message == "test:telling: gave up"
    assert {event.index for event in of("part-start", events)} == {0}
    assert [event.output for event in of("partial-output", events)][:2] == ["void", "also void"]
    assert "void" not in repr(result.messages)


def test_when_all_models_fail_the_error_tells_of_each():
    models = ScriptedModel([ModelError("is down")]), ScriptedModel([ModelHTTPError("test:scripted is busy", 529)])
    _, error = read(with_models(*models))
    assert str(error) == "All 2 models failed:\n- test:scripted: is down\n- test:scripted is busy"
    assert (error.status, len(error.messages)) == (529, 1)


def test_a_tool_sees_the_model_that_called_it():
    seen = []
    first, second = ScriptedModel([ModelError("down"), call("look"), "done"]), ScriptedModel([call("look")])

    async def look(ctx):
        seen.append(ctx.model)

    read(with_models(first, second, tools=[look]))
    assert seen == [second, first]


def test_errors_follow_the_events_before_them():
    events, error = read(make_agent(work), ScriptedModel([call("work", how="crash")]))
    assert events[-1].kind == "tool-call"
    assert isinstance(error, ToolError)
    assert isinstance(error.__cause__, OSError)


def test_the_duration_limit_holds():
    _, error = read(text_agent(limits=rt.Limits(duration=0.01)), Telling(lambda sink: asyncio.Event().wait()))
    assert isinstance(error, UsageLimitExceeded)


@pytest.mark.parametrize("how", ["break", "raise", "cancel"])
def test_leaving_at_any_event_stops_the_run_there(how):
    script = [["Let me see", call("note"), call("note")], call("note"), "All done"]

    async def leave_at(position):
        notes, seen, runs = [], [], []

        async def note():
            notes.append(1)

        async def reader():
            async with text_agent(tool(note, sequential=True)).stream("go", model=ScriptedModel(script)) as run:
                runs.append(run)
                async for event in run:
                    seen.append(event)
                    for _ in range(5):
                        await asyncio.sleep(0)
                    if len(seen) == position and how == "break":
                        break
                    if len(seen) == position and how == "raise":
                        raise KeyError
                    if len(seen) == position:
                        asyncio.current_task().cancel()
                        await asyncio.sleep(0)

        with suppress(KeyError, asyncio.CancelledError):
            await asyncio.create_task(reader())
        assert len(asyncio.all_tasks()) == 1
        assert len(seen) == position
        assert len(notes) == len(of("tool-result", seen))
        assert_sendable(runs[0].messages)
        return seen[-1].kind

    position = 1
    while asyncio.run(leave_at(position)) != "final-result":
        position += 1


def test_leaving_closes_the_reply_and_stops_running_tools():
    ended = []

    async def tell(sink):
        try:
            while True:
                sink.text(0, "more")
                await sink.flush()
        finally:
            ended.append("reply")

    async def slow():
        with suppress(asyncio.CancelledError):
            await asyncio.Event().wait()
        ended.append("tool")

    async def leave(model, kind):
        async with text_agent(slow, work).stream("go", model=model) as run:
            async for event in run:
                if event.kind == kind:
                    break
        assert len(asyncio.all_tasks()) == 1
        with pytest.raises(RuntimeError, match="no result"):
            _ = run.result

    asyncio.run(leave(Telling(tell), "part-delta"))
    asyncio.run(leave(ScriptedModel([[call("slow"), call("work", how="ok")]]), "tool-result"))
    assert ended == ["reply", "tool"]


def test_the_run_gets_the_context_and_the_client_of_its_caller():
    who, client, model = ContextVar("who"), object(), ScriptedModel([call("ask"), "done"])

    def ask():
        return who.get()

    async def main():
        async with text_agent(ask).stream("go", model=model, http_client=client) as run:
            who.set("Ada")
            return [event.result.content async for event in run if event.kind == "tool-result"]

    assert asyncio.run(main()) == ["Ada"]
    assert model.requests[0].parameters.http_client is client


def test_partial_outputs_add_up_to_a_multiple_of_the_stream():
    text = "word " * 5000
    events, _ = read(text_agent(), ScriptedModel([text]))
    partials = [event.output for event in of("partial-output", events)]
    assert partials[-1] == text
    assert sum(map(len, partials)) < 35 * len(text)
