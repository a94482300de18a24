"""Runs that hooks have carried past a failure, or in which they ask a model themselves, are taken up again."""

import asyncio
from datetime import date

import pytest

from agentc_runtime._host.replay import Replay
from support.model_server import ModelServer, chat_reply, error_reply, tool_call

SPEC = """
retries: {http: 0}
capabilities: [{python: "own:%s"}]
tools:
  work: {description: Works., params: {how: string}, python: "own:work"}
  ask: {agent: inner}
"""
OWN = """
import asyncio
from agentc_runtime import Capability, ModelRequest, ModelResponse, RequestParameters, ToolCallPart, UserPromptPart

done, first_is_through = [], asyncio.Event()

async def work(how):
    done.append(how)
    if how == "break":
        raise OSError("No file \\udcff.")
    if how == "slow":
        await first_is_through.wait()
    return how

class Forgiving(Capability):
    async def on_tool_execute_error(self, ctx, use, error):
        return type(error).__name__

class StandingIn(Capability):
    async def on_model_request_error(self, ctx, call, error):
        return ModelResponse([ToolCallPart("work", {"how": str(error.status)}, "own")])

class Retelling(Capability):
    async def after_tool_execute(self, ctx, use, result):
        question = ModelRequest([UserPromptPart(f"Retell {result}")])
        reply = await ctx.ask_model(ctx.model, [question], RequestParameters())
        first_is_through.set()
        return reply.text

class Twice(Capability):
    async def wrap_tool_execute(self, ctx, use, handler):
        return await handler(use) + await handler(use)
"""
FIRST_REPLIES = {
    "Forgiving": chat_reply(tool_calls=[tool_call("work", {"how": "break"})]),
    "StandingIn": error_reply(400),
    "Retelling": chat_reply(tool_calls=[tool_call("work", {"how": how}, how) for how in ("slow", "quick")]),
    "Twice": chat_reply(tool_calls=[tool_call("ask", {"prompt": "inner"})]),
}
REPLIES = FIRST_REPLIES | {"inner": chat_reply(tool_calls=[tool_call("work", {"how": "inner"})])}


def model(request):
    said = [message["content"] for message in request.json["messages"] if message["role"] != "system"]
    return REPLIES[said[0]] if len(said) == 1 and said[0] in REPLIES else chat_reply(f"After {said[-1]}")


@pytest.mark.parametrize("hook", FIRST_REPLIES)
def test_a_replay_gives_the_same_run_and_repeats_nothing(scratch, monkeypatch, hook):
    scratch.write("own.py", OWN)
    scratch.spec("inner", f"description: Helps.\ntools:\n{SPEC.splitlines()[-2]}")
    agent, done, steps = scratch.agent(SPEC % hook).agent, scratch.load("own").done, {}

    async def store(name, work):
        assert name not in steps
        return steps.setdefault(name, await work())

    def run():
        replay = Replay("f" * 32, date(2020, 1, 2), {**steps}, store)
        result = asyncio.run(agent._with_effects(replay).run(hook))
        replay.finish()
        return result

    with ModelServer(default=model) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.base_url)
        whole = run()
        assert done
        done.clear()
        server.requests.clear()
        assert (run(), done, server.requests) == (whole, [], [])
