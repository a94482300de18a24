"""Starting and stopping `agentc serve`."""

import json
import os
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from serving.shop import PATIENCE, Shop, command, read_events
from support.issuer import Issuer
from support.patience import eventually

STORES = pytest.mark.parametrize("store", ["memory", "sqlite"])


def serve(project, *arguments, without=(), **environment):
    return subprocess.run(
        command(*arguments, without=without),
        cwd=project.root,
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["refund"], "SHOP_URL"),
        (["chat", "--model", "nowhere:x"], "no provider 'nowhere'"),
        (["chat", "--deps", '{"a": 1}'], "has a dep 'a'"),
        (["chat", "--deps", "[1]"], "--deps"),
        (["chta"], "no agent 'chta'"),
        (["chat", "--database", "mysql://me:hunter2@127.0.0.1/x"], "postgresql://"),
        (["chat", "--host", "0.0.0.0"], "AGENTC_TOKEN"),
    ],
)
def test_mistakes_take_one_line(project, arguments, words):
    result = project.agentc("serve", "--port", "0", *arguments)
    assert result.exit_code in (1, 2)
    assert (last := result.stderr.splitlines()[-1]).startswith("Error: ")
    assert words in last
    assert "hunter2" not in result.stderr


@pytest.mark.parametrize(("token", "words"), [("short", "too easy"), ("é" * 20, "ASCII")])
def test_a_poor_token(project, monkeypatch, token, words):
    monkeypatch.setenv("AGENTC_TOKEN", token)
    assert words in project.agentc("serve", "chat", "--port", "0").stderr


@pytest.mark.parametrize(
    ("arguments", "without", "words"),
    [
        (["--mcp"], ("mcp",), "'mcp' extra"),
        (["--database", "runs.db"], ("dbos",), "'durable' extra"),
        (["--database", "specs/chat.yaml"], (), "not a database"),
        (["--database", "specs/chat.yaml/runs.db"], (), "chat.yaml"),
    ],
)
def test_what_is_missing_takes_one_line(project, arguments, without, words):
    result = serve(project, "chat", "--port", "0", *arguments, without=without)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1), result.stderr
    assert words in result.stderr


def test_a_port_in_use(project):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = serve(project, "chat", "--port", port := str(taken.getsockname()[1]))
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "in use" in result.stderr
    assert port in result.stderr


def test_the_document_needs_no_secret_and_no_database(project):
    document = json.loads(project.agentc("serve", "--openapi", "--deps", '{"customer": "Ann"}').stdout)
    assert "/agents/refund/run" in document["paths"]
    assert document["components"]["schemas"]["RefundDeps"]["properties"] == {}


def test_a_pause_outlives_the_server_by_default(project):
    with Shop(project, store="default") as shop:
        run = f"refund/runs/{shop.post('refund/run', 'call pay ' + json.dumps({'amount': 5})).json()['id']}"
    assert (project.root / "agentc-runs.sqlite").exists()
    with Shop(project, store="default") as shop:
        assert shop.post(f"{run}/decisions", decisions={"call_pay": "approve"}).status_code == 202
        assert shop.fetch(run)["status"] == "completed"


def has_stopped_listening(shop):
    try:
        httpx.get(f"{shop.url}/health")
    except httpx.TransportError:
        return True
    return False


@STORES
def test_requests_under_way_are_answered(project, store):
    call = {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "tools/call",
        "params": {"name": "chat", "arguments": {"prompt": "wait"}},
    }
    with Shop(project, "chat", "--mcp", store=store) as shop, ThreadPoolExecutor() as pool:
        run, stream = (pool.submit(shop.post, f"chat/{route}", "wait") for route in ("run", "stream"))
        tool = pool.submit(shop.http.post, "/mcp", json=call)
        assert shop.model.wait_for_requests(3, PATIENCE)
        shop.process.terminate()
        eventually(lambda: has_stopped_listening(shop))
        shop.gate.set()
        runs = [
            run.result().json(),
            read_events(stream.result().text)[-1][1],
            tool.result().json()["result"]["structuredContent"],
        ]
        assert [each["output"] for each in runs] == ["Waited."] * 3
        assert shop.process.wait(PATIENCE) == 0
    assert "Traceback" not in shop.log


@pytest.mark.parametrize(
    ("store", "number"), [("memory", signal.SIGTERM), ("sqlite", signal.SIGTERM), ("memory", signal.SIGINT)]
)
def test_runs_in_the_background_go_on_to_their_end(project, store, number):
    with Shop(project, store=store) as shop:
        first = shop.model._default
        shop.model.script(lambda request: shop.gate.wait(PATIENCE) and first(request))
        shop.start("refund", "call whoami")
        assert shop.model.wait_for_requests(1, PATIENCE)
        shop.process.send_signal(number)
        eventually(lambda: has_stopped_listening(shop))
        with pytest.raises(subprocess.TimeoutExpired):
            shop.process.wait(1)
        shop.gate.set()
        assert shop.process.wait(PATIENCE) == 0
        assert len(shop.model.requests) == 2
    assert "Traceback" not in shop.log


def test_a_second_ctrl_c_ends_the_drain(project):
    with Shop(project, "chat", "--drain", "600") as shop, ThreadPoolExecutor() as pool:
        shop.start("chat", "wait")
        pool.submit(shop.post, "chat/run", "wait")
        assert shop.model.wait_for_requests(2, PATIENCE)
        shop.process.send_signal(signal.SIGINT)
        eventually(lambda: has_stopped_listening(shop))
        shop.process.send_signal(signal.SIGINT)
        shop.process.wait(PATIENCE / 2)
    assert "Traceback" not in shop.log


@STORES
def test_the_drain_has_an_end(project, store):
    call = {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "tools/call",
        "params": {"name": "chat", "arguments": {"prompt": "wait"}},
    }
    with Shop(project, "chat", "--mcp", "--drain", "1", store=store) as shop, ThreadPoolExecutor() as pool:
        run, stream = (pool.submit(shop.post, f"chat/{route}", "wait") for route in ("run", "stream"))
        tool = pool.submit(shop.http.post, "/mcp", json=call)
        poll = pool.submit(shop.fetch, shop.start("chat", "wait"))
        assert shop.model.wait_for_requests(4, PATIENCE)
        shop.process.terminate()
        assert shop.process.wait(PATIENCE / 2) == 0
        assert (run.result().status_code, tool.result().status_code) == (503, 503)
        assert isinstance(stream.exception(), httpx.RemoteProtocolError)
        poll.exception()
    assert "Traceback" not in shop.log


def test_a_part_of_a_project_is_served_with_its_settings(scratch, monkeypatch):
    scratch.spec("chat", "description: Chats.")
    scratch.spec("refund", "deps: {customer: string}")
    monkeypatch.setenv("MARIA_KEY", key := "marias-key-6d1f08b2")
    with Issuer() as issuer:
        settings = f"""
            [serve.callers]
            maria = {{ key_env = "MARIA_KEY", can = ["read"], agents = ["refund"] }}
            [serve.callers.customers]
            jwt = {{ issuer = "{issuer.url}", audience = "agents" }}
            can = ["run"]
            deps = {{ customer = "sub" }}
        """
        scratch.write("agentc.toml", settings.replace("customer =", "custmer ="))
        assert "has a dep 'custmer'" in scratch.agentc("serve", "chat", "--port", "0").stderr
        scratch.write("agentc.toml", settings)
        with Shop(scratch, "chat") as shop:
            assert shop.post("chat/run", "hi").status_code == 401
            shop.http.headers["authorization"] = f"Bearer {issuer.token()}"
            assert shop.post("chat/run", "hi").json()["caller"] == "customers:ada"
            shop.http.headers["authorization"] = f"Bearer {key}"
            assert shop.http.get("/me").json() == {"caller": "maria", "can": ["read"], "agents": []}
            assert shop.http.get("/runs").json()["runs"] == []
    assert shop.process.returncode == 0
    assert "Traceback" not in shop.log
