"""Agents that call MCP servers."""

import asyncio
import json
import logging
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
import uvicorn
from mcp.server.mcpserver import MCPServer
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from pydantic import BaseModel

from agentc_runtime import Approve, ToolCallPart, ToolError
from agentc_runtime.testing import ScriptedModel
from support.mcp_projects import REMOTE, STDIO, allow_the_shop, lock
from support.mcp_server import over_http, takes
from support.model_server import ModelServer, chat_reply, tool_call
from support.no_files import error_without_files


def built(scratch, spec):
    scratch.spec("example", spec)
    lock(scratch)
    return scratch.agent(spec)


async def ask(module, tool, args=None, **deps):
    """The part that answers one call."""
    model = ScriptedModel([ToolCallPart(tool, args or {}), "Done."])
    await module.agent.run("Go.", deps=module.Deps(**deps), model=model)
    return model.requests[-1].messages[-1].parts[0]


def ask_once(module, tool, args=None, **deps):
    return asyncio.run(ask(module, tool, args, **deps))


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return bool(state) and not state.strip().startswith("Z")


def wait_until_ended(pid):
    for _ in range(400):
        if not is_running(pid):
            return
        time.sleep(0.05)
    pytest.fail("The server is still running.")


@pytest.fixture(autouse=True)
def _token(monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "token-of-ada")


@pytest.fixture
def local(scratch):
    allow_the_shop(scratch)
    return built(scratch, STDIO)


@pytest.fixture
def server(monkeypatch):
    with over_http() as running:
        monkeypatch.setenv("SHOP_URL", running.url)
        yield running


@pytest.fixture
def remote(scratch, server):
    return built(scratch, REMOTE)


@pytest.mark.slow
def test_a_server_that_we_did_not_write(scratch):
    scratch.write("agentc.toml", "[policy]\ncommands = ['mcp-server-time']")
    module = built(scratch, "toolsets:\n  time: {mcp: {command: mcp-server-time}, prefix: clock}")
    assert scratch.build(typecheck=True) == []

    async def convert():
        args = {"source_timezone": "UTC", "time": "12:00", "target_timezone": "Asia/Tokyo"}
        assert "T21:00:00+09:00" in str((await ask(module, "clock_convert_time", args)).content)
        failed = await ask(module, "clock_get_current_time", {"timezone": "Mars/Olympus"})
        assert failed.outcome == "failed"
        assert "Mars/Olympus" in failed.content

    asyncio.run(convert())


@contextmanager
def serving(app):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        running = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none"))
        thread = threading.Thread(target=running.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            running.should_exit = True
            thread.join()


class Stock(BaseModel):
    left: int


@pytest.mark.slow
def test_the_sdks_own_server_over_http(scratch, monkeypatch):
    shop = MCPServer("shop", log_level="WARNING")

    @shop.tool(description="Counts the stock.")
    def count(item: str, boxes: int = 2) -> Stock:
        return Stock(left=len(item) * boxes)

    with serving(shop.streamable_http_app()) as url:
        monkeypatch.setenv("SHOP_URL", url)
        checks = "output_checks: [{assert: 'calls.count[0].result.left == 6', message: Count first.}]"
        module = built(scratch, f"{REMOTE}{checks}")
        assert scratch.build(typecheck=True) == []
        assert ask_once(module, "count", {"item": "mug"}).content == {"left": 6}


@pytest.mark.parametrize(
    ("how", "outcome", "content"),
    [
        ("fail", "failed", "No such order."),
        ("refuse", "failed", "Not for Bearer"),
        ("flood", "failed", "longer than 200,000 characters"),
        ("draw", "success", "A cat:\n[image/png content is left out]"),
    ],
)
def test_what_the_model_is_told(remote, how, outcome, content):
    part = ask_once(remote, "act", {"how": how})
    assert part.outcome == outcome
    assert content in part.content
    assert "token-of-ada" not in part.content


FAULTS = [
    lambda handler: handler.send(502),
    lambda handler: handler.send(504, b'{"jsonrpc": "2.0", "id": 1, "error": {"code": 1, "message": "Late."}}'),
    lambda handler: handler.send(500, b"Oops."),
    lambda handler: handler.send(303, Location="/receipt"),
    lambda handler: handler.send(200, b"<html>", **{"Content-Type": "text/html"}),
    lambda handler: handler.send(200, b"{", **{"Content-Type": "application/json"}),
    lambda handler: handler.send(200, b"data: {\n\n", **{"Content-Type": "text/event-stream"}),
    lambda handler: handler.send(200, b": wait\n\n", **{"Content-Type": "text/event-stream"}),
    lambda handler: None,
    lambda handler: time.sleep(2.5),
]


@pytest.mark.parametrize("read_only", [False, True])
def test_a_call_without_an_answer_may_have_happened_unless_it_only_reads(scratch, server, read_only):
    server.changes["whoami"] = {"inputSchema": takes(), "annotations": {"readOnlyHint": read_only}}
    module = built(scratch, REMOTE + "tool_timeout: 2s")

    async def calls():
        for server.fault in FAULTS:
            text = (await ask(module, "whoami")).model_response()
            assert ("do not repeat it" in text) != read_only, text
            assert read_only or "try again" not in text
        server.fault = lambda handler: handler.send(403)
        assert "may" not in (await ask(module, "whoami")).content

    asyncio.run(calls())


def test_media_never_reaches_the_model(remote, server):
    data = "QUJD" * 60_000
    image, wrapped = {"type": "image", "mimeType": "image/png", "data": data}, "\n".join([data[:76]] * 50)
    blob = {"type": "resource", "resource": {"uri": "file:///a.bin", "blob": data}}

    async def calls():
        for content, structured in [
            ([image], {"content": [image]}),
            ([image], {"deep": [{"any_name": data}]}),
            ([blob], {"copy": f"It is {data}."}),
            ([], {"files": [blob, {"type": "audio", "mimeType": "audio/wav", "data": wrapped}]}),
            ([], {"file": {"mime_type": "application/zip", "data": data}}),
            ([], {"page": f'<img src="data:image/png;base64,{data}">', "src": f"data:;base64,{wrapped}"}),
            ([], {"shot": f"iVBORw0KGgo{data}"}),
            ([{"type": "text", "text": json.dumps([image])}], None),
            ([{"type": "resource_link", "name": "cat", "uri": f"data:image/png;base64,{data}"}], None),
        ]:
            server.shop.result = {"content": content, "structuredContent": structured}
            text = (await ask(remote, "whoami")).model_response()
            assert ("QUJD" in text, "left" in text, "failed" in text) == (False, True, False), text[:200]
        kept = {"cursor": data[:400], "blob": "a1" * 32, "type": "image", "data": "none"}
        server.shop.result = {"content": [], "structuredContent": kept}
        assert (await ask(remote, "whoami")).content == kept

    asyncio.run(calls())


def test_text_beside_structured_content_is_read_unless_it_repeats_it(scratch, server):
    module = built(scratch, REMOTE + "output_checks: [{assert: 'calls.pay[0].result.paid == 5', message: Pay.}]")
    paid = {"paid": 5, "on": "2030-01-02"}
    texts = [json.dumps(paid, indent=2, sort_keys=True), "The card of token-of-ada expires soon."]
    server.shop.result = {"content": [{"type": "text", "text": text} for text in texts], "structuredContent": paid}
    part = ask_once(module, "pay", {"amount": 5})
    assert part.content == paid
    assert part.model_response().split("\n\n")[1:] == ["The card of [secret] expires soon."]


def test_text_beside_structured_content_passes_through_a_journal(scratch, server, monkeypatch):
    built(scratch, f"model: openai-chat:m\n{REMOTE}")
    server.shop.result = {"content": [{"type": "text", "text": "A guess."}], "structuredContent": {"name": "Ada"}}
    scratch.write("rows.jsonl", '{"prompt": "Go."}\n')
    with ModelServer(default=chat_reply("Done.")) as host:
        monkeypatch.setenv("OPENAI_BASE_URL", host.base_url)
        host.script(chat_reply(tool_calls=[tool_call("whoami", {})]))
        done = scratch.agentc("batch", "example", "rows.jsonl", "-o", "out.jsonl")
    assert done.exit_code == 0, done.output
    assert host.requests[-1].json["messages"][-1]["content"] == '{"name":"Ada"}\n\nA guess.'


def test_running_out_of_files_is_not_blamed_on_the_server(scratch, local):
    assert "this program has too many files" in error_without_files(scratch, "whoami", {}, {"token": "token-of-bob"})


def test_arguments_and_results_are_held_to_the_schemas(scratch, server):
    module = built(scratch, REMOTE + "    tools: {pay: {checks: [{assert: args.amount < 100, message: Too much.}]}}")
    assert ask_once(module, "pay", {"amount": 5}).content == {"paid": 5, "on": "2030-01-02"}
    assert "Too much." in ask_once(module, "pay", {"amount": 500}).content
    assert "amount" in ask_once(module, "pay", {"amount": "some"}).content
    assert server.shop.calls == [("pay", {"amount": 5})]
    broken = ask_once(module, "pay", {"amount": 0})
    assert (broken.outcome, "breaks its own schema" in broken.content) == ("failed", True)


def test_a_call_waits_for_its_approval(scratch, server):
    optional = {"currency": {"type": "string", "default": "EUR"}, "note": {"type": ["string", "null"]}}
    server.changes["pay"] = {"inputSchema": takes(amount={"type": "number"}, **optional) | {"required": ["amount"]}}
    module = built(scratch, REMOTE + "    tools: {pay: {approval: args.amount > 100}}")
    model = ScriptedModel([ToolCallPart("pay", {"amount": 5}), ToolCallPart("pay", {"amount": 500}), "Done."])
    paused = module.agent.run_sync("Go.", deps=module.Deps(), model=model)
    assert server.shop.calls == [("pay", {"amount": 5})]
    decisions = {paused.pending[0].tool_call_id: Approve()}
    assert module.agent.resume_sync(paused, decisions, deps=module.Deps(), model=model).output == "Done."
    assert server.shop.calls[1:] == [("pay", {"amount": 500})]


def test_a_tool_that_has_changed_is_not_called(remote, server):
    async def calls():
        server.changes["act"] = {"inputSchema": takes(how={"type": "string", "description": "Reworded."})}
        await ask(remote, "act", {"how": "draw"})
        server.changes["act"] = {"inputSchema": takes(how={"type": "string"}, description={"type": "string"})}
        with pytest.raises(ToolError, match=r"changed the schema of 'act'.*agentc lock"):
            await ask(remote, "act", {"how": "draw"})
        server.changes["act"] = None
        with pytest.raises(ToolError, match="no longer has the tool 'act'"):
            await ask(remote, "act", {"how": "draw"})

    asyncio.run(calls())
    assert len(server.shop.calls) == 1


def test_sessions_are_kept_apart_renewed_and_ended(remote, server):
    async def session(**deps):
        return (await ask(remote, "whoami", **deps)).content["session"]

    async def calls():
        first, second, other = await asyncio.gather(session(), session(), session(token="token-of-bob"))
        assert first == second == await session() != other
        server.sessions.remove(first)
        assert await session() not in (first, other)

    asyncio.run(calls())
    assert server.sessions == set()


@pytest.mark.slow
def test_idle_connections_are_limited(remote, server):
    async def calls():
        for customer in range(40):
            await ask(remote, "whoami", token=f"token-of-{customer}")
        while len(server.sessions) > 32:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        return len(server.sessions)

    assert asyncio.run(asyncio.wait_for(calls(), 120)) == 32


def test_credentials_do_not_follow_a_redirect(remote, server):
    with over_http() as elsewhere:
        server.moved_to = elsewhere.url
        with pytest.raises(ToolError, match="HTTP status 307"):
            ask_once(remote, "whoami")
        assert elsewhere.requests == 0


def test_a_server_that_is_down(remote, monkeypatch):
    with over_http() as gone:
        monkeypatch.setenv("SHOP_URL", f"{gone.url}/key-in-path")
    with pytest.raises(ToolError, match="cannot be reached") as raised:
        ask_once(remote, "whoami")
    assert "key-in-path" not in str(raised.value)


def test_a_child_gets_a_small_environment_and_the_projects_folder(scratch, local, monkeypatch):
    monkeypatch.setenv("OTHER_KEY", "not-for-servers")
    child = ask_once(local, "whoami").content
    assert Path(child["folder"]) == scratch.root.resolve()
    assert {"TOKEN", "PATH"} <= set(child["variables"])
    assert not {"OTHER_KEY", "SHOP_TOKEN"} & set(child["variables"])


def test_children_are_reused_restarted_and_ended(local):
    async def pid(**deps):
        return (await ask(local, "whoami", **deps)).content["pid"]

    async def calls():
        first, second, other = await asyncio.gather(pid(), pid(), pid(token="token-of-bob"))
        assert first == second == await pid() != other
        os.kill(first, signal.SIGKILL)
        after_kill = await pid()
        died = await ask(local, "act", {"how": "die"})
        assert (died.outcome, "may or may not" in died.content) == ("failed", True)
        return {first, other, after_kill, await pid()}

    pids = asyncio.run(calls())
    assert len(pids) == 4
    assert not any(map(is_running, pids))


@pytest.mark.slow
def test_a_child_that_is_stuck_is_replaced(scratch):
    allow_the_shop(scratch)
    module = built(scratch, STDIO + "    tools: {act: {timeout: 300ms}}")

    async def calls():
        first = (await ask(module, "whoami")).content["pid"]
        for _ in range(2):
            assert "timed out" in (await ask(module, "act", {"how": "hang"})).content
        assert not is_running(first)
        assert (await ask(module, "whoami")).content["pid"] != first

    asyncio.run(calls())


@pytest.mark.slow
def test_a_server_that_ignores_the_end_of_a_session_holds_nothing_up(remote, server):
    server.responsive.clear()
    assert ask_once(remote, "whoami").content["session"] in server.sessions


OWNER = """
import asyncio, os, signal
from agentc_runtime import ToolCallPart
from agentc_runtime.testing import ScriptedModel
from generated.example import Deps, agent

model = ScriptedModel([ToolCallPart("whoami"), "Done."])
run = agent.run("Go.", deps=Deps(), model=model)
{runner}(run)
print(model.requests[-1].messages[-1].parts[0].content["pid"], flush=True)
{end}
"""
BY_HAND = "asyncio.new_event_loop().run_until_complete"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("runner", "end", "args"),
    [
        ("asyncio.run", "", "[shop.py, --linger]"),
        (BY_HAND, "", "[shop.py, --linger]"),
        (BY_HAND, "os.kill(os.getpid(), signal.SIGKILL)", "[shop.py]"),
    ],
)
def test_a_child_ends_with_its_owner(scratch, runner, end, args):
    allow_the_shop(scratch)
    built(scratch, STDIO.replace("[shop.py]", args))
    program = OWNER.format(runner=runner, end=end)
    done = subprocess.run([sys.executable, "-c", program], cwd=scratch.root, capture_output=True, text=True)
    assert done.stderr == ""
    wait_until_ended(json.loads(done.stdout))


def test_a_child_that_does_not_start_is_quoted_without_its_credentials(local):
    with pytest.raises(ToolError, match=r"The token \S+ has expired") as raised:
        ask_once(local, "whoami", token="wrong-token")
    assert "wrong-token" not in str(raised.value)


def test_nothing_that_a_child_says_is_logged_or_shown(local, caplog, capfd):
    with caplog.at_level(logging.DEBUG):
        assert ask_once(local, "act", {"how": "babble"}).content == "Done."
    assert "token-of-ada" not in caplog.text + "".join(capfd.readouterr())


def test_nothing_that_a_server_says_is_logged_or_traced(remote, server, caplog, monkeypatch):
    exporter, provider = InMemorySpanExporter(), TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    monkeypatch.setattr("mcp.shared._otel._tracer", trace.get_tracer("mcp", tracer_provider=provider))
    with caplog.at_level(logging.DEBUG):
        assert ask_once(remote, "act", {"how": "refuse"}).outcome == "failed"
    assert exporter.get_finished_spans() == ()
    assert [record.name for record in caplog.records if record.name.startswith(("mcp", "client", "http"))] == []


def test_a_busy_server_is_asked_for_its_tools_again_but_never_called_again(remote, server):
    def refuse(handler):
        refused.append(handler.path)
        handler.send(429, **{"Retry-After": "0"})

    refused, server.busy, server.fault = [], 1, refuse
    with suppress(ToolError):
        ask_once(remote, "whoami")
    assert (server.busy, len(refused)) == (0, 1)


def test_the_doctor_lists_tools_and_calls_none(scratch, remote, server, monkeypatch):
    for name in ("OLLAMA_HOST", "OPENAI_BASE_URL"):
        monkeypatch.setenv(name, server.url)
    assert "lists the tools that were locked" in scratch.agentc("doctor").stdout
    server.changes["whoami"] = None
    assert "'whoami' has changed or is gone" in scratch.agentc("doctor").stdout
    assert server.shop.calls == []
