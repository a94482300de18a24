"""What release 0.2 has generated and stored keeps working. It made the folder v0.2, which is never made again."""

import json
import sqlite3
from contextlib import closing
from decimal import Decimal
from types import SimpleNamespace

import httpx
import pytest

from agentc_runtime import Approve, Paused, StepFailed, dump_messages, load_messages
from agentc_runtime.testing import ScriptedModel
from support.agents import call
from support.model_server import ModelServer, Reply, chat_reply, tool_call
from support.patience import eventually
from support.refund_world import Worker
from support.releases import holds, stored, unpack
from support.review_workflow import TRIAGE

KEY = "the-key-of-the-support-lead"
DECISIONS = {"first": "approve", "second": "approve", "agreed": {"result": True}}
REVIEWED = {"reply": "It is on its way.", "agreed": True}


def answer(request):
    """The model of every agent, and the shop."""
    if request.path == "/token":
        return Reply({"access_token": "a-token-for-the-desk", "token_type": "Bearer"})
    if request.path in ("/basic", "/bearer"):
        return Reply(json.dumps(request.headers["authorization"].split()[0]))
    if request.path == "/missing":
        return Reply({}, status=404)
    tools = {tool["function"]["name"] for tool in request.json.get("tools", ())}
    has_paid = any(message.get("tool_call_id") == "call_pay" for message in request.json["messages"])
    for name, arguments in {"final_result": TRIAGE, "transfer_to_cashier": {}, "pay": {"amount": 5}}.items():
        if name in tools and not has_paid:
            return chat_reply(None, tool_calls=[tool_call(name, arguments)])
    return chat_reply("It is on its way.")


@pytest.fixture
def released(scratch):
    return unpack("v0.2", scratch)


@pytest.fixture(params=["as generated", "built again"])
def project(request, released):
    if request.param == "built again":
        assert released.build() == []
    return released


@pytest.fixture
def server(monkeypatch):
    with ModelServer(default=answer) as server:
        variables = {"OPENAI_BASE_URL": server.base_url, "SHOP_URL": server.url, "LEAD_KEY": KEY}
        variables |= {"SHOP_PASSWORD": "the-password-of-the-desk", "STOCK_DB": "stock.sqlite"}
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        yield server


def test_every_new_kind_of_tool(project, server, monkeypatch):
    with closing(sqlite3.connect(stock := project.root / "stock.sqlite")) as database:
        schema = (project.root / "specs/_db/stock.sql").read_text()
        database.executescript(f"{schema} INSERT INTO stock VALUES ('lamp', 5);")
    monkeypatch.setenv("STOCK_DB", str(stock))
    calls = [call("count", item="lamp"), call("double", number=2), call("with_password"), call("with_token")]
    calls += [call("echo", word="hi"), call("rules", query="lamp"), call("query", sql="SELECT item FROM stock")]
    source = {"source": "lamps.md", "quote": "A broken lamp is replaced."}
    model = ScriptedModel([calls, call("final_result", answer="Yes.", sources=[source])])

    result = project.load("generated.desk").agent.run_sync("Is a lamp replaced?", model=model)

    *exact, echoed, found, rows = (part.content for part in result.messages[2].parts)
    assert exact == [[{"amount": 5}], 4, "Basic", "Bearer"]
    assert (echoed.strip(), found[0]["source"], '"lamp"' in json.dumps(rows)) == ("hi", "lamps.md", True)
    assert result.output.sources[0].quote == source["quote"]


def test_a_workflow_goes_on_after_an_error_and_can_fail(project, server):
    agent = project.load("generated.careful").agent
    assert agent.run_sync("go").output == "gone"
    with pytest.raises(StepFailed, match="Stopped"):
        agent.run_sync("stop")


def test_a_history_with_a_handoff_and_costs_opens_whole(released):
    text = stored(released, "history.json")
    assert holds(json.loads(dump_messages(load_messages(text)))["messages"], json.loads(text)["messages"])


def test_a_pause_after_a_handoff_resumes(project, server):
    agent, paused = project.load("generated.front").agent, Paused.from_json(stored(project, "handoff.json"))
    result = agent.resume_sync(paused, {paused.pending[0].tool_call_id: Approve()})
    assert (result.output, result.usage.requests, len(server.requests)) == ("It is on its way.", 3, 1)
    assert result.usage.cost > Decimal(0)


def test_a_workflows_pause_file_resumes_and_repeats_no_step(released, server):
    result = released.agentc("resume", "stored/review.paused.json", "--decisions", json.dumps(DECISIONS))
    assert (json.loads(result.stdout), server.requests) == (REVIEWED, [])


def test_a_workflows_recording_replays(released):
    assert released.agentc("test").stdout == "pass review: it drafts (recording of openai-chat:stub)\n"


def test_a_batchs_paused_row_is_finished(released, server):
    [pause] = (released.root / "stored/out.csv.paused").iterdir()
    assert released.agentc("resume", str(pause), "--decisions", json.dumps(DECISIONS)).exit_code == 0
    assert released.agentc("batch", "review", "stored/in.csv", "-o", "stored/out.csv").exit_code == 0
    assert (REVIEWED["reply"] in stored(released, "out.csv"), server.requests) == (True, [])


def test_a_database_keeps_its_callers_decisions_conversations_and_pauses(released, server):
    ids = json.loads(stored(released, "ids.json"))
    with (
        Worker(released.root, "stored/runs.sqlite", SimpleNamespace(environment={})) as worker,
        httpx.Client(headers={"authorization": f"Bearer {KEY}"}, timeout=90) as http,
    ):
        http.base_url = eventually(lambda: worker.url).removesuffix("/agents/refund")
        listed = [(run["id"], run["status"], run["caller"]) for run in http.get("/runs").json()["runs"]]
        assert listed == [(ids[status], status, "lead") for status in ("paused", "completed")]
        [decision] = http.get(f"/agents/front/runs/{ids['completed']}").json()["decisions"]
        assert decision["by"] == "lead"

        assert http.post(
            "/agents/front/run", json={"prompt": "Thanks.", "conversation": ids["conversation"]}
        ).is_success
        [request] = server.requests
        assert {"role": "user", "content": "Pay me."} in request.json["messages"]

        paused = f"/agents/review/runs/{ids['paused']}"
        assert http.post(f"{paused}/decisions", json={"decisions": DECISIONS}).status_code == 202
        assert (http.get(paused, params={"wait": 60}).json()["output"], server.requests) == (REVIEWED, [request])
