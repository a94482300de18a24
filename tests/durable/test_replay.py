"""A run is cut off after each of its steps in turn, and taken up again."""

import asyncio
import random
from datetime import date

import pytest

from agentc_runtime import AgentError
from agentc_runtime._host.replay import Replay
from support.model_server import ModelServer, Reply, chat_reply, tool_call

SPEC = """
model: [openai-chat:down, openai-chat:up]
instructions: Today is {{ run.today }}.
retries: 3
tools:
  ask: {agent: inner}
  note: {description: Take a note., params: {how: string}, python: "tools:note", context: true, defer_loading: true}
"""
TOOLS = """
import asyncio, random
from agentc_runtime import ModelRetry, ToolFailed

keys = []

async def note(ctx, how):
    await asyncio.sleep(random.random() / 100)
    keys.append(ctx.idempotency_key)
    if how == "queue":
        ctx.enqueue("Be brief.")
    if how in ("retry", "fail"):
        raise (ModelRetry if how == "retry" else ToolFailed)("No.")
    return how
"""


class Crash(BaseException):
    pass


def model(request):
    messages = request.json["messages"]
    step = sum(message["role"] == "assistant" for message in messages)
    if request.json["model"] == "down":
        return Reply(status=400)
    if request.json["model"] == "stub":
        calls = [[tool_call("note", {"how": "inner"})]]
    else:
        asks = [tool_call("ask", {"prompt": word}, word) for word in ("one", "two")]
        notes = [tool_call("note", {"how": how}, how) for how in ("queue", "retry", "fail")]
        calls = [[tool_call("search_tools", {"query": "note"})], [*asks, *notes]]
    reply = chat_reply(tool_calls=calls[step]) if step < len(calls) else chat_reply("Done.")
    reply.delay = random.random() / 100
    return reply


def run(agent, steps, crash_at=None):
    async def store(name, work):
        text = await work()
        if len(steps) == crash_at:
            raise Crash
        assert name not in steps
        return steps.setdefault(name, text)

    replay = Replay("f" * 32, date(2020, 1, 2), {**steps}, store)
    result = asyncio.run(agent._with_effects(replay).run("Go."))
    replay.finish()
    return result


@pytest.fixture
def server(scratch, monkeypatch):
    scratch.write("tools.py", TOOLS)
    scratch.spec("inner", "description: Helps.\ntools:\n" + SPEC.splitlines()[-1].replace(", defer_loading: true", ""))
    with ModelServer(default=model) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.base_url)
        yield server


def test_the_result_is_the_same_wherever_the_run_was_cut_off(scratch, server):
    agent, keys, steps = scratch.agent(SPEC).agent, scratch.load("tools").keys, {}
    whole = run(agent, steps)
    all_keys = sorted(keys)
    assert (len(steps), len(set(keys)), whole.run_id) == (13, 5, "f" * 32)
    for crash_at in range(len(steps)):
        kept = {}
        with pytest.raises(Crash):
            run(agent, kept, crash_at)
        keys.clear()
        stored_keys = {name.split(":")[3] for name in kept}
        assert run(agent, kept) == whole
        assert sorted(keys) == [key for key in all_keys if key not in stored_keys]
    server.requests.clear()
    assert (run(agent, steps), server.requests) == (whole, [])


@pytest.mark.parametrize(
    ("before", "after"),
    [("", ", approval: true"), ("", ", checks: {assert: args.how == 'x', message: No.}"), (", when: run.step > 5", "")],
)
def test_a_changed_agent_neither_repeats_nor_forgets_a_call(scratch, server, before, after):
    steps = {}
    run(scratch.agent(SPEC.replace(", defer_loading", f"{before}, defer_loading")).agent, steps)
    agent, keys = (
        scratch.agent(SPEC.replace(", defer_loading", f"{after}, defer_loading")).agent,
        scratch.load("tools").keys,
    )
    keys.clear()
    server.requests.clear()
    with pytest.raises(AgentError, match="has changed"):
        run(agent, steps)
    assert (keys, server.requests) == ([], [])


def test_a_run_is_taken_up_in_the_agent_that_took_over(server, scratch):
    def reply(request):
        step = sum(message["role"] == "assistant" for message in request.json["messages"])
        calls = [tool_call("transfer_to_inner"), tool_call("note", {"how": "inner"})]
        return chat_reply(tool_calls=[calls[step]]) if step < len(calls) else chat_reply("Done.")

    agent = scratch.agent("handoffs: [inner]").agent
    keys = scratch.load("tools").keys
    for crash_at in range(5):
        steps, asked = {}, len(server.requests)
        keys.clear()
        server.script(*[reply] * (3 + (crash_at % 2 == 0)))
        with pytest.raises(Crash):
            run(agent, steps, crash_at)
        assert run(agent, steps).output == "Done."
        # Only the step that was under way happens again.
        assert len(server.requests) - asked + len(keys) == 4 + (crash_at != 1)
