"""Lists, conversations and notices across crashes, and removing old runs."""

import asyncio
import hmac
import json
import sqlite3
import time
from base64 import b64encode
from contextlib import asynccontextmanager, closing

import httpx
import pytest

from agentc_runtime.serving import create_app
from support.model_server import ModelServer, Reply
from support.patience import eventually
from support.refund_world import SPEC, Worker, World, database_url, start_body, stored_steps

SECRET = "the-secret-of-the-hook"
STORES = ["sqlite", pytest.param("postgres", marks=pytest.mark.slow)]


@pytest.fixture
def world(monkeypatch):
    with World(lambda tag, what: 3600 * (tag == "slow")) as world:
        for name, value in (world.environment | {"AGENTC_WEBHOOK_SECRET": SECRET}).items():
            monkeypatch.setenv(name, value)
        yield world


@asynccontextmanager
async def serving(agent, database, **settings):
    app = create_app([agent], database=database, drain=0, settings=settings)
    async with app, httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://localhost") as http:
        yield http


async def paused(http, tag, **more):
    return (await http.post("/agents/refund/run", json=start_body(tag) | more)).json()["id"]


async def completed(http, tag):
    path = f"/agents/refund/runs/{await paused(http, tag)}"
    await http.post(f"{path}/decisions", json={"decisions": {"call_pay": "approve"}})
    return (await http.get(f"{path}?wait=50")).json()["id"]


@pytest.mark.parametrize("kind", ["memory", *STORES])
def test_keep_removes_only_what_has_ended_or_is_idle(scratch, world, kind):
    database = None if kind == "memory" else database_url(kind, scratch.root)

    async def check():
        async with serving(scratch.agent(SPEC, "refund").agent, database, keep="2s") as http:
            held = (await http.post("/agents/refund/conversations")).json()["id"]
            waiting = await paused(http, "a", conversation=held)
            idle = (await http.post("/agents/refund/conversations")).json()["id"]
            slow = (await http.post("/agents/refund/runs", json=start_body("slow"))).json()["id"]
            ended = await completed(http, "b")
            async with asyncio.timeout(60):
                while len(runs := (await http.get("/runs")).json()["runs"]) > 2:  # noqa: ASYNC110
                    await asyncio.sleep(0.2)
            assert [(run["id"], run["status"]) for run in runs] == [(slow, "running"), (waiting, "paused")]
            paths = (f"runs/{ended}", f"conversations/{idle}", f"conversations/{held}")
            assert [(await http.get(f"/agents/refund/{path}")).status_code for path in paths] == [404, 404, 200]
            assert not database or ended not in {run for run, *_ in stored_steps(database)}

    asyncio.run(check())


@pytest.mark.parametrize("kind", ["memory", *STORES])
def test_a_pause_is_announced_until_the_notice_is_taken(scratch, world, kind, caplog):
    caplog.set_level("INFO")
    agent, database = (
        scratch.agent(SPEC, "refund").agent,
        None if kind == "memory" else database_url(kind, scratch.root),
    )

    async def check(hook):
        async with serving(agent, database, on_pause=hook.url, public_url="https://agents.example/") as http:
            run_id = (await http.post("/agents/refund/runs", json=start_body("a"))).json()["id"]
            assert await asyncio.to_thread(hook.wait_for_requests, 2, 60)
            await asyncio.sleep(1.5)
            return run_id

    with ModelServer(Reply(status=500), default=lambda _: Reply()) as hook:
        run_id = asyncio.run(check(hook))
    first, second = hook.requests
    assert "has not taken" in caplog.text and hook.url not in caplog.text
    link = f"https://agents.example/console#/runs/refund/{run_id}"
    assert second.json == {"type": "run.paused", "id": run_id, "agent": "refund", "link": link}
    assert first.headers["webhook-id"] == second.headers["webhook-id"]
    signed = f"{second.headers['webhook-id']}.{second.headers['webhook-timestamp']}.".encode() + second.body
    assert (
        second.headers["webhook-signature"]
        == "v1," + b64encode(hmac.digest(SECRET.encode(), signed, "sha256")).decode()
    )


def test_a_notice_holds_up_no_run_and_outlives_its_worker(scratch, world):
    agent, database = scratch.agent(SPEC, "refund").agent, database_url("sqlite", scratch.root)

    async def check(hook):
        async with serving(agent, database, on_pause=hook.url) as http:
            run_id = await completed(http, "a")
            assert await asyncio.to_thread(hook.wait_for_requests, 1, 60)
        async with serving(agent, database, on_pause=hook.url):
            assert await asyncio.to_thread(hook.wait_for_requests, 2, 60)
        assert hook.requests[1].json["id"] == run_id

    with ModelServer(Reply(delay=3600), default=lambda _: Reply()) as hook:
        asyncio.run(check(hook))


@pytest.mark.parametrize("kind", STORES)
def test_a_crash_frees_the_conversation_of_a_run_that_was_waited_for(scratch, world, kind):
    scratch.spec("refund", SPEC)
    database = database_url(kind, scratch.root)

    def runs(*arguments):
        return scratch.agentc("runs", *arguments, "--database", database)

    with httpx.Client(timeout=60) as http:
        with Worker(scratch.root, database, world) as worker:
            url = eventually(lambda: worker.url)
            held = {"conversation": http.post(f"{url}/conversations").json()["id"]}
            with http.stream("POST", f"{url}/stream", json=start_body("slow") | held):
                [cut] = json.loads(runs("list", "--json", "--status", "running").stdout)["runs"]
                worker.kill()
        with Worker(scratch.root, database, world) as worker:
            url = eventually(lambda: worker.url)
            eventually(lambda: not http.get(f"{url}/conversations/{held['conversation']}").json()["busy"])
            waiting = http.post(f"{url}/run", json=start_body("a") | held).json()
            assert "is unknown" in json.loads(runs("show", cut["id"]).stdout)["error"]["message"]
            time.sleep(1)
            assert runs("purge").exit_code == 2
            assert runs("purge", "--older-than", "1s").stdout == "Removed 1 run and 0 conversations.\n"
            assert [line.split()[:3] for line in runs("list").stdout.splitlines()[1:]] == [
                [waiting["id"], "refund", "paused"]
            ]
            assert runs("show", cut["id"]).exit_code == 1


def test_a_pause_that_a_crash_kept_from_the_list_is_listed_and_announced(scratch, world):
    agent, database = scratch.agent(SPEC, "refund").agent, database_url("sqlite", scratch.root)

    async def check(hook):
        async with serving(agent, database) as http:
            run_id = (await http.post("/agents/refund/runs", json=start_body("a"))).json()["id"]
            await http.get(f"/agents/refund/runs/{run_id}?wait=50")
        with closing(sqlite3.connect(database)) as stored, stored:
            stored.execute("UPDATE agentc_runs SET status = 'running'")
        async with serving(agent, database, on_pause=hook.url) as http:
            assert await asyncio.to_thread(hook.wait_for_requests, 1, 60)
            assert [run["id"] for run in (await http.get("/runs?status=paused")).json()["runs"]] == [run_id]

    with ModelServer(default=lambda _: Reply()) as hook:
        asyncio.run(check(hook))


def test_the_commands_name_a_database_that_is_missing_or_is_none(scratch):
    scratch.spec("refund", SPEC)
    scratch.write("empty.sqlite", "")
    assert "There is no database of runs" in scratch.agentc("runs", "list").stderr
    assert "not a database of runs" in scratch.agentc("runs", "list", "--database", "empty.sqlite").stderr
    assert "not a database" in scratch.agentc("runs", "list", "--database", "specs/refund.yaml").stderr
