"""`DurableRuns`."""

import asyncio
from decimal import Decimal

import pytest

from agentc_runtime import Approve, Deny, Return
from agentc_runtime.durable import DurableRuns, NotWaiting, UnknownRun
from support.model_server import ModelServer, chat_reply, refusing_url, tool_call
from support.refund_world import SPEC, TOKEN, World, database_url

ADA = {"customer": "Ada"}


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.slow)])
def database(request, scratch):
    return database_url(request.param, scratch.root)


@pytest.fixture
def world(monkeypatch):
    with World() as world:
        for name, value in world.environment.items():
            monkeypatch.setenv(name, value)
        yield world


def test_a_pause_outlives_its_worker_and_is_decided_once(scratch, database, world):
    agent = scratch.agent(SPEC).agent

    async def pause():
        async with DurableRuns([agent], database=database) as runs:
            return await runs.wait(await runs.start(agent, "a", deps=ADA))

    paused = asyncio.run(pause())
    decisions = {paused.pending[0].tool_call_id: Approve()}

    async def decide():
        async with DurableRuns([agent], database=database) as runs:
            with pytest.raises(ValueError, match="No pending call"):
                await runs.decide(paused.id, {"other": Deny()})
            clicks = await asyncio.gather(
                *(runs.decide(paused.id, decisions) for _ in range(8)), return_exceptions=True
            )
            assert sorted(type(click).__name__ for click in clicks) == ["NoneType", *["NotWaiting"] * 7]
            run = await runs.wait(paused.id)
        return run, await asyncio.to_thread(len, run.messages)

    run, messages = asyncio.run(decide())
    assert (run.status, run.output, run.usage.requests, messages) == ("completed", "Done: a", 3, 6)
    assert world.seen("a").count("pay") == 1


def test_a_pause_whose_tool_has_changed_stays_until_it_is_cancelled(scratch, database, world):
    async def main():
        agent = scratch.agent(SPEC).agent
        async with DurableRuns([agent], database=database) as runs:
            paused = await runs.wait(await runs.start(agent, "a", deps=ADA))
        decisions = {paused.pending[0].tool_call_id: Approve()}
        async with DurableRuns([scratch.agent(SPEC.replace("/pay", "/pay-twice")).agent], database=database) as runs:
            with pytest.raises(ValueError, match="has changed since"):
                await runs.decide(paused.id, decisions)
            assert (await runs.get(paused.id)).status == "paused"
            assert (await runs.cancel(paused.id)).status == "cancelled"
            with pytest.raises(NotWaiting):
                await runs.decide(paused.id, decisions)

    asyncio.run(main())


def test_cancelling_ends_the_request_in_flight(scratch, database, world):
    agent, world.delay = scratch.agent(SPEC).agent, lambda tag, what: 3600 * (tag == "stuck")

    async def main():
        async with DurableRuns([agent], database=database, concurrency=1) as runs:
            stuck = await runs.start(agent, "stuck", deps=ADA)
            await asyncio.to_thread(world.wait_for_requests, 1, 60)
            queued, last = [await runs.start(agent, tag, deps=ADA) for tag in ("queued", "last")]
            assert [(await runs.cancel(run_id)).status for run_id in (queued, stuck)] == ["cancelled"] * 2
            assert (await asyncio.wait_for(runs.wait(last), 60)).status == "paused"
            with pytest.raises(UnknownRun):
                await runs.get("0" * 32)

    asyncio.run(main())
    assert (world.seen("stuck"), world.seen("queued")) == (["request1"], [])


def test_a_secret_comes_from_the_worker_and_is_never_stored(scratch, world, monkeypatch):
    agent, database = scratch.agent(SPEC).agent, scratch.root / "a folder" / "runs.sqlite"
    monkeypatch.delenv("SHOP_TOKEN")
    with pytest.raises(ValueError, match="SHOP_TOKEN"):
        DurableRuns([agent], database=database)

    async def main():
        async with DurableRuns([agent], database=database, deps={"token": TOKEN}) as runs:
            with pytest.raises(ValueError, match="is a secret"):
                await runs.start(agent, "a", deps=ADA | {"token": "mine"})
            run = await runs.wait(await runs.start(agent, f"a {TOKEN}", deps=ADA))
            await runs.decide(run.id, {run.pending[0].tool_call_id: Approve()})
            return await runs.wait(run.id)

    assert asyncio.run(main()).output == "Done: a [secret]"
    assert [request.headers["authorization"] for request in world.requests if request.path == "/pay"] == [TOKEN]
    assert not [file for file in database.parent.iterdir() if TOKEN.encode() in file.read_bytes()]


def test_a_database_that_cannot_be_used_is_refused_without_its_password(scratch):
    agent = scratch.agent("instructions: Hi").agent

    async def enter(database):
        async with DurableRuns([agent], database=database):
            pass

    with refusing_url() as closed, pytest.raises(OSError, match="cannot be opened") as refusal:
        asyncio.run(enter(f"{closed.replace('http://', 'postgresql://ada:hunter22@')}/runs"))
    assert "hunter22" not in str(refusal.value)
    with pytest.raises(OSError, match="cannot be opened"):
        asyncio.run(enter(scratch.write("notes.txt", "Not a database. " * 100)))
    with pytest.raises(ValueError, match="path of a SQLite file"):
        asyncio.run(enter("mysql://ada@localhost/runs"))


ODD_TOOLS = """
import asyncio

async def odd(how):
    if how == "raise":
        raise OSError("No file \\udcff\\0.")
    await asyncio.sleep(3600 * (how == "hang"))
    return "a\\0b"
"""
ODD = """
retries: 20
tools:
  odd: {description: Odd., params: {how: string}, python: "odd:odd", timeout: 0.2s}
  outside: {description: Outside., returns: decimal, external: true}
"""


def test_odd_text_time_outs_and_many_pauses_are_stored(scratch, database, monkeypatch):
    scratch.write("odd.py", ODD_TOOLS)
    agent, digits = scratch.agent(ODD).agent, "0.12345678901234567890123"
    calls = [("odd", {"how": "nul"}), ("odd", {"how": "hang"}), *[("outside", {})] * 11, ("odd", {"how": "raise"})]

    def model(request):
        step = sum(message["role"] == "assistant" for message in request.json["messages"])
        return chat_reply(tool_calls=[tool_call(*calls[step])])

    async def main():
        async with DurableRuns([agent], database=database) as runs:
            run_id = await runs.start(agent, "a\0")
            while (run := await runs.wait(run_id)).status == "paused":
                await runs.decide(run_id, {run.pending[0].tool_call_id: Return(Decimal(digits))})
            return run

    with ModelServer(default=model) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.base_url)
        run = asyncio.run(main())
    assert (run.error_type, run.error) == ("ToolError", "Tool 'odd' failed: OSError: No file \\udcff\0.")
    results = [message["content"] for message in server.requests[-1].json["messages"] if message["role"] == "tool"]
    assert (results[0], "timed out" in results[1], results[2:]) == ("a\0b", True, [digits] * 11)
    assert len(server.requests) == len(calls)
