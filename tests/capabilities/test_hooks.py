"""The hooks of Python capabilities."""

import asyncio
from contextvars import ContextVar
from dataclasses import replace
from datetime import date
from functools import partial
from typing import Annotated

import pytest
from pydantic import Field

from agentc_runtime import (
    Approve,
    Capability,
    End,
    ModelError,
    ModelRequest,
    ModelRequestNode,
    ModelResponse,
    ModelRetry,
    PartDeltaEvent,
    RetriesExhausted,
    RunContext,
    TextPart,
    ToolError,
    UsageLimitExceeded,
    UserPromptPart,
    function_tool,
)
from agentc_runtime import compiled as rt
from agentc_runtime.compiled.capabilities import mounted
from agentc_runtime.testing import ScriptedModel
from support.agents import Answer, assert_sendable, call, final, make_agent, outcomes, tool

STAGES = ["run", "node_run", "model_request", "tool_validate", "tool_execute", "output_validate"]
REQUEST_ID = ContextVar("request_id", default="unset")


async def add(a: int):
    return a + 1


def agent_with(*capabilities, tools=(add,), **options):
    return make_agent(*tools, capabilities=mounted(capabilities), **options)


@pytest.fixture(params=["run", "iter", "stream"])
def drive(request):
    """Takes an agent to its result. `inside` is called in the caller's block, where there is one."""

    async def drive(agent, *replies, inside=lambda: None):
        model = ScriptedModel(replies)
        if request.param == "run":
            return await agent.run("Go.", model=model)
        async with getattr(agent, request.param)("Go.", model=model) as run:
            inside()
            async for _ in run:
                inside()
        return run.result

    return drive


def recording(name, stage, log):
    async def wrap(self, ctx, *rest):
        log.append(f"wrap {name}")
        result = await rest[-1](*rest[:-1])
        log.append(f"unwrap {name}")
        return result

    async def before(self, ctx, *subject):
        log.append(f"before {name}")
        return subject[0] if subject else None

    async def after(self, ctx, *rest):
        log.append(f"after {name}")
        return rest[-1]

    return type(name, (Capability,), {f"wrap_{stage}": wrap, f"before_{stage}": before, f"after_{stage}": after})


@pytest.mark.parametrize(("stage", "times"), list(zip(STAGES, [1, 5, 2, 1, 1, 1], strict=True)))
def test_the_order_within_a_stage(drive, stage, times):
    log = []
    agent = agent_with(recording("A", stage, log), recording("B", stage, log))
    result = asyncio.run(drive(agent, call("add", a=1), final(2)))
    assert log == ["wrap A", "wrap B", "before A", "before B", "after B", "after A", "unwrap B", "unwrap A"] * times
    assert (result.output, len(result.messages), result.usage.requests) == (Answer(value=2), 5, 2)


def test_the_order_of_the_stages(drive):
    log = []
    asyncio.run(drive(agent_with(*(recording(stage, stage, log) for stage in STAGES)), call("add", a=1), final(2)))
    assert [entry.removeprefix("wrap ") for entry in log if entry.startswith("wrap")] == [
        *["run", "node_run", "node_run", "model_request", "node_run", "tool_validate", "tool_execute"],
        *["node_run", "model_request", "node_run", "output_validate"],
    ]


def test_context_variables_reach_tools_and_the_callers_block_and_are_restored(drive):
    seen, in_block = [], []

    class Tagging(Capability):
        async def wrap_run(self, ctx, handler):
            REQUEST_ID.set("r-1")
            return await handler()

    async def on_loop():
        seen.append(REQUEST_ID.get())

    def in_thread():
        seen.append(REQUEST_ID.get())

    async def main():
        REQUEST_ID.set("outer")
        agent = agent_with(Tagging, tools=[on_loop, in_thread])
        await drive(
            agent, [call("on_loop"), call("in_thread")], final(1), inside=lambda: in_block.append(REQUEST_ID.get())
        )
        with pytest.raises(ModelError):
            await drive(agent, ModelError("Down."))
        return REQUEST_ID.get()

    assert asyncio.run(main()) == "outer"
    assert seen == ["r-1", "r-1"]
    assert set(in_block) <= {"r-1"}


def test_wrap_run_can_skip_the_run_or_recover(drive):
    class Cached(Capability):
        async def wrap_run(self, ctx, handler):
            return Answer(value=9)

    class Recovering(Capability):
        async def wrap_run(self, ctx, handler):
            try:
                return await handler()
            except ToolError as error:
                return Answer(value=len(error.messages))

    async def crash():
        raise OSError

    skipped = asyncio.run(drive(agent_with(Cached)))
    assert (skipped.output, skipped.messages) == (Answer(value=9), [])
    recovered = asyncio.run(drive(agent_with(Recovering, tools=[crash]), call("crash")))
    assert recovered.output == Answer(value=3)
    assert_sendable(recovered.messages)


def test_a_hooks_time_out_stops_the_run_and_cancellation_cannot_be_recovered_from(drive):
    class Patient(Capability):
        async def wrap_run(self, ctx, handler):
            try:
                async with asyncio.timeout(self.seconds):
                    return await handler()
            except BaseException:
                return Answer(value=9)

    async def main():
        started = asyncio.Event()

        async def hang():
            started.set()
            await asyncio.Event().wait()

        Patient.seconds = 0.01
        assert (await drive(agent_with(Patient, tools=[hang]), call("hang"))).output == Answer(value=9)
        Patient.seconds = None
        started.clear()
        task = asyncio.create_task(drive(agent_with(Patient, tools=[hang]), call("hang")))
        await started.wait()
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        assert asyncio.all_tasks() == {asyncio.current_task()}

    asyncio.run(main())


@pytest.mark.parametrize("hook", ["after_run", "after_output_validate"])
def test_an_output_from_a_hook_has_to_fit(drive, hook):
    async def wrong(self, *_):
        return "text"

    with pytest.raises(ToolError, match="invalid output"):
        asyncio.run(drive(agent_with(type("Wrong", (Capability,), {hook: wrong})), final(1)))


def test_error_hooks_run_innermost_first_and_may_recover(drive):
    class Outer(Capability):
        async def on_tool_execute_error(self, ctx, use, error):
            return f"{use.definition.name}: {error}"

        async def on_model_request_error(self, ctx, call, error):
            return ModelResponse([final(4)])

    class Inner(Capability):
        async def on_tool_execute_error(self, ctx, use, error):
            raise ValueError("translated")

    async def crash():
        raise OSError

    result = asyncio.run(drive(agent_with(Outer, Inner, tools=[crash]), call("crash"), ModelError("Down.")))
    assert (result.messages[2].parts[0].content, result.output) == ("crash: translated", Answer(value=4))


@pytest.mark.parametrize(
    "hook",
    [
        "before_model_request",
        "after_model_request",
        "after_tool_validate",
        "before_tool_execute",
        "after_output_validate",
    ],
)
def test_a_hook_can_ask_the_model_to_try_again(drive, hook):
    def refusing(times):
        async def refuse(self, ctx, *rest):
            self.count = getattr(self, "count", 0) + 1
            if self.count <= times:
                raise ModelRetry("Not like that.")
            return rest[-1]

        return agent_with(type("Refusing", (Capability,), {hook: refuse}))

    replies = [[call("add", a=1), final(1)]] * 3
    result = asyncio.run(drive(refusing(1), *replies))
    assert [part.content for m in result.messages for part in m.parts if part.kind == "retry-prompt"] == [
        "Not like that."
    ]
    assert_sendable(result.messages)
    with pytest.raises(RetriesExhausted):
        asyncio.run(drive(refusing(2), *replies))


def test_changing_a_request_leaves_the_history_alone_and_a_queued_message_joins_it():
    class Steering(Capability):
        async def before_model_request(self, ctx, call):
            return replace(call, messages=[*call.messages, ModelRequest([UserPromptPart("Be brief.")])])

        async def after_tool_execute(self, ctx, use, result):
            ctx.enqueue("The customer has just written again.")
            return result

    model = ScriptedModel([[call("add", a=1), final(1)], final(2)])
    result = agent_with(Steering).run_sync("Go.", model=model)
    sent = [part.content for part in model.requests[1].messages[-1].parts[2:]]
    assert (sent, result.output) == (["The customer has just written again.", "Be brief."], Answer(value=2))
    assert [part.content for part in result.messages[2].parts[2:]] == sent[:1]


def test_every_request_counts_whether_a_hook_repeats_it_or_answers_it():
    class Twice(Capability):
        async def wrap_model_request(self, ctx, call, handler):
            await handler(call)
            return await handler(call)

    class Looping(Capability):
        async def wrap_model_request(self, ctx, request, handler):
            return ModelResponse([call("add", a=1)])

    result = agent_with(Twice).run_sync("Go.", model=ScriptedModel([final(1), final(2)]))
    assert (result.output, result.usage.requests, len(result.messages)) == (Answer(value=2), 2, 3)
    with pytest.raises(UsageLimitExceeded):
        agent_with(Looping).run_sync("Go.", model=ScriptedModel([]))


def test_node_hooks_can_replace_a_request_and_redirect_the_run():
    class Redirecting(Capability):
        async def before_node_run(self, ctx, node):
            is_first = isinstance(node, ModelRequestNode) and ctx.step == 0
            return ModelRequestNode(ModelRequest([UserPromptPart("Rewritten.")])) if is_first else node

        async def after_node_run(self, ctx, node, following):
            if isinstance(following, End):
                return ModelRequestNode(ModelRequest([UserPromptPart("Are you sure?")]))
            return End(Answer(value=7)) if ctx.step == 2 else following

    model = ScriptedModel([final(1), call("add", a=1)])
    result = agent_with(Redirecting).run_sync("Go.", model=model)
    assert [request.messages[-1].parts[-1].content for request in model.requests] == ["Rewritten.", "Are you sure?"]
    assert (result.output, outcomes(result.messages[-1])) == (Answer(value=7), ["interrupted"])


def test_approval_is_judged_on_a_hooks_arguments_which_then_stay_as_approved():
    class Cents(Capability):
        async def after_tool_validate(self, ctx, call, args):
            return args.model_copy(update={"a": args.a * 100})

    agent = agent_with(Cents, tools=[tool(add, approval=lambda ctx, args: args.a > 100)])
    paused = agent.run_sync("Go.", model=ScriptedModel([call("add", a=2)]))
    result = agent.resume_sync(paused, {paused.pending[0].tool_call_id: Approve()}, model=ScriptedModel([final(1)]))
    assert (paused.pending[0].args, result.messages[2].parts[0].content) == ({"a": 200}, 201)


def test_stream_events_can_be_changed_and_dropped():
    class Quiet(Capability):
        async def on_stream_event(self, ctx, event):
            return replace(event, delta=event.delta.upper()) if isinstance(event, PartDeltaEvent) else None

    async def main():
        agent = agent_with(Quiet, output=rt.TextOutput())
        async with agent.stream("Go.", model=ScriptedModel([TextPart("one two")])) as run:
            return [event.delta async for event in run], run.result.output

    assert asyncio.run(main()) == (["ONE", " TWO"], "one two")


class Notes(Capability):
    def __init__(self):
        self.notes = []

    async def tools(self, ctx):
        return [function_tool(self.note), function_tool(days_until)]

    def note(self, ctx: RunContext[object], schema: str, copies: Annotated[int, Field(ge=1)] = 1) -> list[str]:
        """Keep a note.

        Args:
            schema: What to remember.
        """
        self.notes += [f"{ctx.step}: {schema}"] * copies
        return self.notes


async def days_until(day: date) -> int:
    return (day - date(2026, 1, 1)).days


def test_tools_from_functions_with_state_for_each_run():
    agent = agent_with(Notes)
    for _ in range(2):
        calls = [call("note", schema="a"), call("days_until", day="2026-01-03"), call("note", schema="b", copies=0)]
        model = ScriptedModel([calls, final(1)])
        answers = agent.run_sync("Go.", model=model).messages[2]
        assert ([part.content for part in answers.parts[:2]], outcomes(answers)[2]) == ([["1: a"], 2], "retry")
    note = model.requests[0].parameters.tools[1]
    assert (note.description, note.parameters["required"]) == ("Keep a note.", ["schema"])
    assert note.parameters["properties"]["schema"]["description"] == "What to remember."


def test_mistakes_in_added_tools():
    with pytest.raises(ToolError, match="Two tools are called 'note'"):
        agent_with(Notes, Notes).run_sync("Go.", model=ScriptedModel([]))
    with pytest.raises(TypeError, match="needs a type hint"):
        function_tool(lambda a: a, name="same")


def test_a_tool_that_a_hook_takes_out_of_a_request_cannot_be_called():
    class Stripping(Capability):
        async def before_model_request(self, ctx, call):
            return replace(call, parameters=replace(call.parameters, tools=call.parameters.tools[1:]))

    result = agent_with(Stripping).run_sync("Go.", model=ScriptedModel([call("add", a=1), final(1)]))
    assert result.messages[2].parts[0].content.startswith("There is no tool named 'add'")


def test_what_a_function_tool_cannot_be_made_from():
    def late(a: int, ctx: RunContext[object]): ...

    with pytest.raises(TypeError, match="its first parameter"):
        function_tool(late)
    with pytest.raises(TypeError, match="a function or a method, not partial"):
        function_tool(partial(add, 1), name="two")


def test_a_field_can_be_a_parameters_default():
    def count(to: int = Field(3, ge=1, description="The end.")):
        return to

    model = ScriptedModel([[call("count"), call("count", to=0)], final(1)])
    answers = make_agent(function_tool(count)).run_sync("Go.", model=model).messages[2]
    assert (answers.parts[0].content, outcomes(answers)) == (3, ["success", "retry"])
    assert model.requests[0].parameters.tools[0].parameters["properties"]["to"]["description"] == "The end."


@pytest.mark.parametrize(
    ("hook", "given", "message"),
    [
        ("after_node_run", None, "the next node, not NoneType"),
        ("after_model_request", None, "a ModelResponse, not NoneType"),
        ("after_tool_validate", None, "invalid arguments"),
        ("tools", [add], "function_tool"),
    ],
)
def test_a_hook_that_returns_the_wrong_thing_is_told_so(hook, given, message):
    async def wrong(self, *_):
        return given

    with pytest.raises(ToolError, match=message):
        agent_with(type("Wrong", (Capability,), {hook: wrong})).run_sync("Go.", model=ScriptedModel([call("add", a=1)]))


def test_a_misspelt_hook_is_refused():
    with pytest.raises(TypeError, match="Call it 'before_tool_execute'"):
        type("Guard", (Capability,), {"before_tool_exec": add})
    assert type("Helpful", (Capability,), {"on_sale": add}).on_sale is add


def test_a_node_that_is_run_again_repeats_no_message():
    class Retrying(Capability):
        async def before_run(self, ctx):
            ctx.enqueue("Hurry.")

        async def wrap_node_run(self, ctx, node, handler):
            try:
                return await handler(node)
            except ModelError:
                return await handler(node)

    result = agent_with(Retrying).run_sync("Go.", model=ScriptedModel([ModelError("Down."), final(1)]))
    assert [part.content for part in result.messages[0].parts] == ["Go.", "Hurry."]
