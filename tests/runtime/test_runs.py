"""Starting, limiting, stepping through and stopping a run."""

import asyncio
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest
from pydantic import BaseModel

from agentc_runtime import (
    Agent,
    AgentError,
    ModelHTTPError,
    ModelRequest,
    ModelResponse,
    ToolError,
    Usage,
    UsageLimitExceeded,
)
from agentc_runtime import compiled as rt
from agentc_runtime.testing import FunctionModel, ScriptedModel
from support.agents import Answer, assert_sendable, call, final, make_agent, outcomes
from support.model_server import ModelServer, chat_reply, error_reply


class Deps(BaseModel):
    name: str = "Ada"


async def ping():
    return "pong"


async def hang():
    await asyncio.Event().wait()


def test_templates_see_the_run():
    def instructions(ctx):
        info = rt.run_info(ctx)
        assert isinstance(info.today, date)
        return f"{ctx.description} {info.step} {info.usage.tool_calls} {ctx.metadata} {ctx.conversation_id}"

    agent = make_agent(
        ping,
        deps=rt.Codec(Deps),
        input=rt.Codec(Answer),
        prompt=lambda ctx: f"Count to {rt.input_of(ctx, Answer).value}.",
        description=lambda ctx: ctx.deps.name,
        instructions=[instructions],
        metadata={"a": 1, "b": 1},
    )
    model = ScriptedModel([call("ping"), final(1)])
    result = agent.run_sync(Answer(value=3), model=model, metadata={"b": 2}, conversation_id="c")
    assert result.messages[0].parts[0].content == "Count to 3."
    assert [request.parameters.instructions for request in model.requests] == [
        "Ada 1 0 {'a': 1, 'b': 2} c",
        "Ada 2 1 {'a': 1, 'b': 2} c",
    ]


def test_a_template_that_fails_loses_nothing():
    agent = make_agent(ping, instructions=[lambda ctx: str(1 / (2 - ctx.step))])
    with pytest.raises(AgentError, match="instructions could not be rendered: ZeroDivisionError") as caught:
        agent.run_sync("go", model=ScriptedModel([call("ping")]))
    assert caught.value.messages[-1].parts[0].content == "pong"


@pytest.mark.parametrize(
    ("prompt", "options", "error", "message"),
    [
        (3, {}, TypeError, "takes text as its prompt, not int"),
        ("go", {"deps": Answer(value=1)}, ValueError, "invalid deps"),
        ("go", {"message_history": []}, TypeError, "no argument named 'message_history'"),
        ("go", {"history": [{"role": "user"}]}, TypeError, "not dict"),
        ("go", {"model": ScriptedModel}, TypeError, "model is a Model or text"),
    ],
)
def test_a_wrong_argument_is_named(prompt, options, error, message):
    with pytest.raises(error, match=message):
        make_agent(deps=rt.Codec(Deps)).run_sync(prompt, **{"model": ScriptedModel([])} | options)


def test_run_sync_inside_a_loop_says_what_to_call():
    async def main():
        make_agent().run_sync("go", model=ScriptedModel([]))

    with pytest.raises(RuntimeError, match=r"await agent\.run"):
        asyncio.run(main())


@pytest.mark.parametrize(
    ("name", "limit", "requests", "tool_calls"),
    [
        ("requests", 2, 2, 4),
        ("tool_calls", 3, 2, 2),
        ("input_tokens", 20, 3, 4),
        ("output_tokens", 4, 1, 0),
        ("total_tokens", 29, 2, 2),
    ],
)
def test_limits(name, limit, requests, tool_calls):
    reply = ModelResponse([call("ping")] * 2, usage=Usage(input_tokens=10, output_tokens=5))
    with pytest.raises(UsageLimitExceeded, match=f"limits.{name} is {limit}") as caught:
        make_agent(ping, limits=rt.Limits(**{name: limit})).run_sync("go", model=FunctionModel(lambda *_: reply))
    assert (caught.value.usage.requests, caught.value.usage.tool_calls) == (requests, tool_calls)
    assert len(caught.value.messages) == 2 * requests + 1
    assert_sendable(caught.value.messages)


@pytest.mark.parametrize("reply", [hang, lambda: call("hang"), lambda: call("ping")])
def test_duration_interrupts_a_request_a_tool_or_a_busy_loop(reply):
    agent = make_agent(ping, hang, limits=rt.Limits(duration=0.05, requests=None), tool_timeout=30)
    with pytest.raises(UsageLimitExceeded, match=r"limits\.duration") as caught:
        agent.run_sync("go", model=FunctionModel(lambda *_: reply()))
    assert_sendable(caught.value.messages)


def test_cancellation_leaves_no_task_and_keeps_finished_results():
    async def main():
        started = asyncio.Event()

        async def wait():
            started.set()
            await hang()

        async def follow(run):
            async for _ in run:
                pass

        model = ScriptedModel([[call("ping"), call("wait"), call("wait")]])
        async with make_agent(ping, wait).iter("go", model=model) as run:
            task = asyncio.create_task(follow(run))
            await started.wait()
            task.cancel()
            with pytest.raises(asyncio.CancelledError):
                await task
        assert asyncio.all_tasks() == {asyncio.current_task()}
        assert outcomes(run.messages[-1]) == ["success", "interrupted", "interrupted"]

    asyncio.run(main())


def test_iter_gives_each_node_before_it_runs():
    async def main():
        model = ScriptedModel([final(0), final(2)])
        async with make_agent().iter("go", model=model) as run:
            with pytest.raises(RuntimeError, match="no result"):
                _ = run.result
            steps = [(type(node).__name__, len(model.requests)) async for node in run]
        assert steps == [
            ("UserPromptNode", 0),
            ("ModelRequestNode", 0),
            ("CallToolsNode", 1),
            ("ModelRequestNode", 1),
            ("CallToolsNode", 2),
            ("End", 2),
        ]
        assert run.result.output.value == 2

    asyncio.run(main())


def test_a_failed_node_does_not_run_again():
    async def crash():
        raise OSError

    async def main():
        async with make_agent(crash).iter("go", model=ScriptedModel([call("crash")])) as run:
            with pytest.raises(ToolError):
                _ = [node async for node in run]
            assert [node async for node in run] == []

    asyncio.run(main())


def test_one_agent_serves_many_threads_and_tasks():
    async def whoami(ctx):
        await asyncio.sleep(0)
        return int(ctx.deps.name)

    agent = make_agent(whoami, deps=rt.Codec(Deps))
    model = FunctionModel(lambda messages, _: final(messages[2].parts[0].content) if messages[1:] else call("whoami"))

    async def twenty(start):
        runs = [agent.run("go", deps=Deps(name=str(n)), model=model) for n in range(start, start + 20)]
        return [result.output.value for result in await asyncio.gather(*runs)]

    with ThreadPoolExecutor(4) as pool:
        batches = pool.map(lambda start: asyncio.run(twenty(start)), range(1, 81, 20))
    assert [value for batch in batches for value in batch] == list(range(1, 81))


def test_models_are_tried_in_order_with_their_own_settings(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "test")
    with ModelServer(error_reply(400), chat_reply("Hello"), error_reply(401), error_reply(404)) as server:
        agent = make_agent(
            output=rt.TextOutput(),
            model_settings={"temperature": 0.5, "seed": 1},
            models=[
                rt.ModelEntry("openai-chat:first", base_url=server.base_url),
                rt.ModelEntry("openai-chat:second", base_url=server.base_url, settings={"seed": 2}),
            ],
        )
        result = agent.run_sync("go")
        sent = [[request.json[key] for key in ("model", "temperature", "seed")] for request in server.requests]
        with pytest.raises(ModelHTTPError) as caught:
            agent.run_sync("go")
    assert (result.output, result.usage.requests) == ("Hello", 1)
    assert sent == [["first", 0.5, 1], ["second", 0.5, 2]]
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.status, len(error.messages)) == (404, 1)
    assert "openai-chat:first" in str(error)


def test_the_prompts_type_can_be_left_out_of_an_annotation():
    assert Agent[Deps, Answer].__origin__ is Agent


def test_importing_the_runtime_loads_no_http_client():
    code = "import sys, agentc_runtime.compiled, agentc_runtime.testing; print('httpx' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_a_prompt_that_is_not_unicode_stays_out_of_the_history():
    with pytest.raises(AgentError, match="prompt is not valid text at character 4") as caught:
        make_agent().run_sync("caf\udce9", model=ScriptedModel([]))
    assert caught.value.messages == []


@pytest.mark.parametrize(
    "options", [{"conversation_id": 3}, {"metadata": {"at": object()}}, {"history": [ModelRequest(["Hello."])]}]
)
def test_a_wrong_option_is_named_before_any_request(options):
    with pytest.raises((TypeError, ValueError), match=next(iter(options))):
        make_agent().run_sync("go", model=ScriptedModel([]), **options)


@pytest.mark.parametrize("order", [1, -1])
def test_a_provider_without_an_adapter_does_not_stop_the_other_models(order):
    with ModelServer(chat_reply("Hello.")) as server:
        models = [rt.ModelEntry(name, base_url=server.base_url) for name in ("mistral:a", "openai-chat:b")]
        assert make_agent(models=models[::order], output=rt.TextOutput()).run_sync("go").output == "Hello."
