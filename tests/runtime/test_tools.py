"""How tools and their checks are called, and what happens when they go wrong."""

import asyncio
import contextvars
import json
import threading
from datetime import date

import pytest
from pydantic import BaseModel, Field

from agentc_runtime import ModelRetry, ToolCallPart, ToolError, ToolFailed, dump_messages, load_messages
from agentc_runtime import compiled as rt
from agentc_runtime.testing import ScriptedModel
from support.agents import Answer, answer_output, call, final, make_agent, outcomes, tool


def run(agent, *script, **options):
    return agent.run_sync("go", model=ScriptedModel([*script, final(1)]), **options)


def test_many_sync_tools_run_at_once_with_the_callers_context_variables():
    barrier, user = threading.Barrier(64, timeout=10), contextvars.ContextVar("user")

    def meet():
        barrier.wait()
        return user.get()

    user.set("Ada")
    result = run(make_agent(meet), [call("meet")] * 64)
    assert [part.content for part in result.messages[2].parts] == ["Ada"] * 64


@pytest.mark.parametrize("strategy", ["early", "graceful", "exhaustive"])
def test_a_sequential_tool_runs_alone(strategy):
    events = []

    async def step(name: str):
        events.append(name)
        await asyncio.sleep(0)
        events.append(name.upper())

    agent = make_agent(step, tool(step, name="alone", sequential=True), end_strategy=strategy)
    run(agent, [call("alone" if name in "cd" else "step", name=name) for name in "abcdef"])
    assert "".join(events) == "abABcCdDefEF"


def test_arguments_are_repaired_renamed_and_passed_by_keyword():
    class Args(BaseModel):
        schema_: int = Field(alias="schema")
        self: date

    async def echo(**keywords):
        return repr(keywords)

    runner = rt.PythonFunction(lambda: lambda **keywords: echo(**keywords), renamed={"schema_": "schema"})
    agent = make_agent(rt.Tool(name="echo", description="Echo.", args=rt.Codec(Args), run=runner))
    result = run(agent, call("echo", schema="3", self="2020-01-02"))
    assert result.messages[2].parts[0].content == repr({"schema": 3, "self": date(2020, 1, 2)})


def test_invalid_arguments_are_explained():
    def add(a: int): ...

    text = run(make_agent(add), call("add", a="three", b=1)).messages[2].parts[0].model_response()
    assert '- a: Input should be a valid integer (input: "three")' in text
    assert "- b: " in text


def test_a_time_out_is_a_retry_and_abandons_a_hanging_thread():
    release = threading.Event()

    def hang():
        release.wait(30)

    async def slow():
        await asyncio.sleep(0.05)

    agent = make_agent(hang, tool(slow, timeout=30), tool_timeout=0.01)
    result = run(agent, [call("hang"), call("slow")])
    release.set()
    assert outcomes(result.messages[2]) == ["retry", "success"]
    assert "timed out after 0.01 seconds" in result.messages[2].parts[0].content


def test_an_exception_cancels_siblings_and_keeps_finished_results():
    cancelled = []

    async def quick():
        return "done"

    async def hang():
        try:
            await asyncio.Event().wait()
        finally:
            await asyncio.sleep(0)
            cancelled.append(True)

    async def crash():
        await asyncio.sleep(0)
        raise KeyError("A17")

    with pytest.raises(ToolError, match="Tool 'crash' failed: KeyError: 'A17'") as caught:
        run(make_agent(quick, hang, crash), [call("quick"), call("hang"), call("crash")])
    assert isinstance(caught.value.__cause__, KeyError)
    assert outcomes(caught.value.messages[-1]) == ["success", "interrupted", "interrupted"]
    assert cancelled == [True]


@pytest.mark.parametrize("error", [StopIteration, TimeoutError, asyncio.CancelledError, SystemExit])
def test_exceptions_that_asyncio_gives_a_meaning_are_still_tool_errors(error):
    def crash():
        raise error

    with pytest.raises(ToolError, match="'crash' failed"):
        run(make_agent(crash, tool_timeout=30), call("crash"))


@pytest.mark.parametrize(("returns", "value"), [(rt.Codec(int), "3"), (None, object())])
def test_a_bad_result_is_not_the_models_fault(returns, value):
    def fetch():
        return value

    with pytest.raises(ToolError, match="Tool 'fetch' returned an invalid result"):
        run(make_agent(tool(fetch, returns=returns)), call("fetch"))


def test_a_function_that_cannot_be_loaded_is_found_before_any_request():
    def load():
        raise ImportError("No module named 'shop'")

    def pay(): ...

    model = ScriptedModel([])
    for agent in (
        make_agent(tool(pay, run=rt.PythonFunction(load))),
        make_agent(tool(pay, checks=[rt.PythonCheck(load)])),
        make_agent(output=answer_output(checks=[rt.PythonCheck(load)])),
    ):
        with pytest.raises(ToolError, match="could not be loaded: ImportError: No module named 'shop'"):
            agent.run_sync("go", model=model)
    assert model.requests == []


def test_a_failed_check_keeps_the_tool_from_running():
    paid = []

    def pay(amount: int):
        paid.append(amount)

    def positive(ctx, args):
        if args.amount < 1:
            raise ModelRetry(f"Too little in step {ctx.step}.")

    checks = [
        rt.Assertion(lambda ctx, args: "Too much." if args.amount > 100 else None),
        rt.PythonCheck(lambda: positive, context=True),
    ]
    result = run(make_agent(tool(pay, checks=checks)), [call("pay", amount=n) for n in (500, 0, 5)])
    assert [part.content for part in result.messages[2].parts] == ["Too much.", "Too little in step 1.", None]
    assert paid == [5]


def test_a_check_that_returns_its_verdict_is_an_error():
    agent = make_agent(output=answer_output(checks=[rt.PythonCheck(lambda: lambda output: False)]))
    with pytest.raises(ToolError, match="returned bool"):
        run(agent)


def test_finished_calls_are_the_successful_calls_of_this_run():
    seen = []

    def double(value: int):
        if value == 9:
            raise ModelRetry("No.")
        return Answer(value=2 * value)

    def look(ctx, output):
        calls = rt.finished_calls(ctx, "double", rt.Codec(Answer), rt.Codec(Answer))
        seen.append([(item.args.value, item.result.value) for item in calls])

    agent = make_agent(tool(double, returns=rt.Codec(Answer)), output=answer_output(checks=[rt.Assertion(look)]))
    first = run(agent, [call("double", value="2"), call("double", value=9), final(1)], call("double", value=3))
    run(agent, history=first.messages)
    assert seen == [[(2, 4)], [(2, 4), (3, 6)], []]


def test_missing_and_repeated_call_ids_are_replaced():
    def whoami(ctx):
        return ctx.tool_call_id

    calls = [ToolCallPart("whoami", "", call_id) for call_id in ("a", "a", "")]
    result = run(make_agent(whoami), calls, calls)
    ids = [part.content for part in result.messages[2].parts + result.messages[4].parts]
    assert ids[0] == "a"
    assert len(set(ids) - {""}) == 6


@pytest.mark.parametrize("strategy", ["early", "graceful", "exhaustive"])
def test_the_checks_of_a_sequential_tool_see_the_calls_before_it(strategy):
    def look(value: int):
        return value

    def looked_up(ctx, args):
        calls = rt.finished_calls(ctx, "look", rt.Codec(Answer), rt.Codec(int))
        return None if args.value in [item.result for item in calls] else "Look first."

    cancel = tool(look, name="cancel", sequential=True, checks=[rt.Assertion(looked_up)])
    calls = [call("look", value=1), call("cancel", value=1), call("cancel", value=2), call("look", value=2)]
    result = run(make_agent(look, cancel, end_strategy=strategy), calls)
    assert outcomes(result.messages[2]) == ["success", "success", "retry", "success"]
    assert result.usage.tool_calls == 3


def nested(depth):
    return json.loads("[" * depth + "]" * depth)


@pytest.mark.parametrize("value", ["caf\udce9", {"files": ["\ud83d"]}, nested(199), [10**5000]], ids=list("abcd"))
def test_a_result_that_cannot_be_stored_stays_out_of_the_history(value):
    def fetch():
        return value

    with pytest.raises(ToolError, match="returned an invalid result") as caught:
        run(make_agent(fetch), call("fetch"))
    assert load_messages(dump_messages(caught.value.messages)) == caught.value.messages


@pytest.mark.parametrize("kind", [ModelRetry, ToolFailed])
@pytest.mark.parametrize(("message", "text"), [(OSError("gone"), "gone"), ("caf\udce9", "caf\\udce9")], ids=list("ab"))
def test_any_message_for_the_model_becomes_text(kind, message, text):
    def fetch():
        raise kind(message)

    messages = load_messages(dump_messages(run(make_agent(fetch), call("fetch")).messages))
    assert messages[2].parts[0].content == text
