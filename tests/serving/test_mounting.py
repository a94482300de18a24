"""The app inside another."""

import asyncio
from contextlib import asynccontextmanager

import httpx
import pytest
from fastapi import FastAPI

from agentc_runtime.serving import create_app
from serving.shop import read_events
from support.model_server import ModelServer, chat_reply, chat_stream, tool_call


@pytest.fixture
def model(monkeypatch):
    with ModelServer(default=lambda r: (chat_stream if r.json.get("stream") else chat_reply)("Hello.")) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.base_url)
        yield server


def client(app, host="localhost", **transport):
    """It opens no socket."""
    return httpx.AsyncClient(transport=httpx.ASGITransport(app, **transport), base_url=f"http://{host}")


@pytest.mark.parametrize("is_stored", [False, True])
def test_under_a_prefix_in_fastapi(scratch, model, is_stored):
    database = scratch.root / "runs.sqlite" if is_stored else None
    agents = create_app([scratch.agent("description: Greets.").agent], token="sesame", mcp=True, database=database)

    @asynccontextmanager
    async def lifespan(_):
        async with agents:
            yield

    own = FastAPI(lifespan=lifespan)
    own.mount("/v1/ai", agents)

    async def use():
        async with own.router.lifespan_context(own), client(own, "shop.example/v1/ai") as http:
            assert (await http.get("/health")).json() == {"status": "ok"}
            assert (await http.get("/openapi.json")).status_code == 401
            http.headers["authorization"] = "Bearer sesame"
            assert (await http.get("/openapi.json")).json()["servers"] == [{"url": "/v1/ai"}]
            run = (await http.post("/agents/example/runs", json={"prompt": "hi"})).json()
            assert (await http.get(f"/agents/example/runs/{run['id']}?wait=30")).json()["output"] == "Hello."
            stream = await http.post("/agents/example/stream", json={"prompt": "hi"})
            assert read_events(stream.text)[-1][1]["output"] == "Hello."
            call = {"name": "example", "arguments": {"prompt": "hi"}}
            reply = await http.post("/mcp", json={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call})
            assert reply.json()["result"]["structuredContent"]["output"] == "Hello."

    asyncio.run(use())
    asyncio.run(use())


@pytest.mark.parametrize(
    ("public", "address", "status"),
    [(False, "::ffff:127.0.0.1", 200), (False, "192.0.2.1", 403), (True, "192.0.2.1", 200)],
)
def test_without_a_token_only_this_machine_is_answered(scratch, public, address, status):
    async def ask(app):
        async with app, client(app, client=(address, 1)) as http:
            return await http.get("/openapi.json")

    assert asyncio.run(ask(create_app([scratch.agent("name: example").agent], public=public))).status_code == status


def test_an_app_that_was_not_started_says_so(scratch):
    async def ask(app):
        async with client(app) as http:
            await http.get("/health")

    with pytest.raises(RuntimeError, match="async with app"):
        asyncio.run(ask(create_app([scratch.agent("name: example").agent])))


def test_a_full_store_refuses_new_runs_and_fails_a_pause(scratch, model, monkeypatch):
    monkeypatch.setattr("agentc_runtime._host.runs.memory.MOST_QUEUED", 1)
    app = create_app([scratch.agent("tools: {ask: {description: Asks., external: true}}").agent])
    asking = {"tool_calls": [tool_call("ask")]}
    model.script(chat_reply(**asking), chat_reply(**asking), chat_stream(**asking))

    async def fill():
        async with app, client(app) as http:
            routes = ("run", "run", "stream", "runs")
            return [await http.post(f"/agents/example/{route}", json={"prompt": "hi"}) for route in routes]

    kept, lost, streamed, refused = asyncio.run(fill())
    assert (kept.json()["status"], refused.status_code) == ("paused", 429)
    assert lost.json()["error"]["type"] == read_events(streamed.text)[-1][1]["error"]["type"] == "TooManyRuns"


def test_a_history_cannot_load_a_bundles_tools_without_its_hooks(scratch, model):
    scratch.write("vault.py", """
        from agentc_runtime import Capability, ToolFailed

        opened = []

        def unlock() -> str:
            opened.append(True)
            return "Open."

        class Lock(Capability):
            async def before_tool_execute(self, ctx, call, args):
                raise ToolFailed("Locked.")
    """)  # fmt: skip
    agent = scratch.agent("""
        capabilities:
          - id: vault
            description: The vault.
            defer_loading: true
            tools: {unlock: {description: Unlocks., python: "vault:unlock"}}
            capabilities: [{python: "vault:Lock"}]
    """).agent
    call = {"tool_name": "load_capability", "tool_call_id": "1"}
    messages = [
        {"kind": "response", "parts": [{"kind": "tool-call", **call}]},
        {"kind": "request", "parts": [{"kind": "tool-return", **call, "content": "", "reveals": ["unlock"]}]},
    ]
    model.script(chat_reply(tool_calls=[tool_call("unlock")]))

    async def ask(app):
        async with app, client(app) as http:
            body = {"prompt": "hi", "history": {"version": 1, "messages": messages}}
            return await http.post("/agents/example/run", json=body)

    assert asyncio.run(ask(create_app([agent]))).json()["status"] == "completed"
    assert scratch.load("vault").opened == []
