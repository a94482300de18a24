"""Connections, clients and retries, as a whole run meets them."""

import asyncio

import httpx
import pytest

from agentc_runtime import ModelError, ModelHTTPError, PartDeltaEvent
from agentc_runtime import compiled as rt
from support.agents import make_agent
from support.model_server import Reply, chat_reply, chat_stream, error_reply, tool_call

FINAL = [tool_call("final_result", {"value": 3})]


def agent_with(*tools):
    return make_agent(*tools, models=[rt.ModelEntry("openai-chat:m")])


async def follow(agent, **options):
    async with agent.stream("Go", **options) as run:
        async for _ in run:
            pass
    return run.result


def test_no_retry_runs_a_tool_twice(server):
    paid = []

    def pay(amount: int):
        paid.append(amount)

    call = [tool_call("pay", {"amount": 5})]
    body = chat_stream(tool_calls=call).body
    after_the_call = body.rindex("data:", 0, body.index('"finish_reason": "tool_calls"'))
    server.script(chat_stream(tool_calls=call, cut_after=after_the_call, clean_end=True), chat_stream(tool_calls=call))
    server.script(error_reply(529), chat_stream(tool_calls=FINAL, cut_after=300), chat_stream(tool_calls=FINAL))
    result = asyncio.run(follow(agent_with(pay)))
    assert (result.output.value, paid, result.usage.requests, len(server.requests)) == (3, [5], 2, 5)


def test_streams_share_a_connection(server):
    server.script(chat_stream(tool_calls=[tool_call("unknown")]), chat_stream(tool_calls=FINAL))
    asyncio.run(follow(agent_with()))
    assert server.connections == 1


@pytest.mark.parametrize("own_client", [False, True])
def test_leaving_early_closes_the_connection(server, own_client):
    server.script(chat_stream("A long answer", stall_after=-200))

    async def leave():
        async with httpx.AsyncClient() as client:
            async with agent_with().stream("Go", http_client=client if own_client else None) as run:
                async for event in run:
                    if isinstance(event, PartDeltaEvent):
                        break
            return await asyncio.to_thread(server.wait_until_disconnected)

    assert asyncio.run(leave())


def test_the_callers_client_is_used_and_left_open(server):
    server.script(chat_reply(tool_calls=FINAL, delay=0.05), chat_stream(tool_calls=FINAL))
    server.script(Reply(status=307, headers={"location": "/elsewhere"}))

    async def use():
        agent = agent_with()
        async with httpx.AsyncClient(headers={"x-team": "a"}, timeout=0.01, follow_redirects=True) as client:
            assert (await agent.run("Go", http_client=client)).output.value == 3
            assert (await follow(agent, http_client=client)).output.value == 3
            with pytest.raises(ModelHTTPError, match="307"):
                await agent.run("Go", http_client=client)
            assert not client.is_closed
        with pytest.raises(ModelError, match="http_client is closed"):
            await agent.run("Go", http_client=client)

    asyncio.run(use())
    assert [request.headers["x-team"] for request in server.requests] == ["a"] * 3


def test_a_client_that_raises_for_status_is_still_retried(server):
    server.script(error_reply(503), chat_reply(tool_calls=FINAL))

    async def strict(response):
        response.raise_for_status()

    async def use():
        async with httpx.AsyncClient(event_hooks={"response": [strict]}) as client:
            return await agent_with().run("Go", http_client=client)

    assert asyncio.run(use()).output.value == 3
