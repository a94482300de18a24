"""Every caller against every route of the app."""

from uuid import uuid4

import pytest
from openapi_spec_validator import validate
from prometheus_client.parser import text_string_to_metric_families
from starlette.testclient import TestClient

from agentc_runtime.serving import create_app
from serving.shop import read_events
from support.issuer import Issuer
from support.model_server import ModelServer, chat_reply, chat_stream, error_reply, tool_call

REFUND = """
    model: {name: "openai-chat:test", price: {input: 1, output: 2}}
    deps:
      customer-id: {type: string, default: anyone}
      tone: {type: string, default: kind}
    instructions: You serve {{ deps['customer-id'] }}.
    tools:
      pay: {description: Pays., approval: true, python: "till:pay"}
"""
KEYS = {
    "website": {"can": ["run"]},
    "auditor": {"can": ["read"]},
    "approver": {"can": ["decide"]},
    "maria": {"can": ["read", "decide"]},
    "developer": {"can": ["run", "read"]},
    "chatter": {"can": ["run", "read", "decide"], "agents": ["chat"]},
    "suspended": {"can": []},
}
CALLERS = ["ada", "bo", "token", *KEYS]
RUNNERS, READERS = {"ada", "bo", "token", "website", "developer"}, {"token", "auditor", "maria", "developer"}
NOT_THEIRS = dict.fromkeys(RUNNERS - {"ada"}, 404)
LISTERS = dict.fromkeys(READERS | {"chatter"}, 200)
OPEN = dict.fromkeys([*CALLERS, "stranger"], 200)
# The run and the conversation are Ada's, with the agent `refund`. Any caller who is left out gets 403.
TABLE = {
    "GET /health": OPEN,
    "GET /console": OPEN,
    "GET /console/{file:path}": OPEN,
    "GET /me": dict.fromkeys(CALLERS, 200),
    "GET /openapi.json": dict.fromkeys(CALLERS, 200),
    "GET /metrics": LISTERS,
    "GET /runs": LISTERS,
    "GET /runs/totals": LISTERS,
    "POST /mcp": dict.fromkeys(RUNNERS | {"chatter"}, 200),
    "POST /agents/{agent}/run": dict.fromkeys(RUNNERS, 200),
    "POST /agents/{agent}/stream": dict.fromkeys(RUNNERS, 200),
    "POST /agents/{agent}/runs": dict.fromkeys(RUNNERS, 202),
    "GET /agents/{agent}/runs/{id}": NOT_THEIRS | dict.fromkeys(READERS | {"ada"}, 200),
    "GET /agents/{agent}/runs/{id}/view": NOT_THEIRS | dict.fromkeys(READERS | {"ada"}, 200),
    "POST /agents/{agent}/runs/{id}/cancel": NOT_THEIRS | {"ada": 200, "token": 200, "developer": 403},
    "POST /agents/{agent}/runs/{id}/decisions": dict.fromkeys(["token", "approver", "maria"], 202),
    "POST /agents/{agent}/conversations": dict.fromkeys(RUNNERS, 201),
    "GET /agents/{agent}/conversations/{id}": NOT_THEIRS | {"ada": 200},
    "DELETE /agents/{agent}/conversations/{id}": NOT_THEIRS | {"ada": 204},
}


def answer(request):
    reply = chat_stream if request.json.get("stream") else chat_reply
    first, *_, last = [request.json["messages"][0], *request.json["messages"]]
    if last["content"] == "fail":
        return error_reply(400)
    usage = {"prompt_tokens": 1000, "completion_tokens": 10}
    if last["content"] == "pay":
        return reply(tool_calls=[tool_call("pay", id="call_1")], usage=usage)
    return reply(first["content"], usage=usage)


class Team:
    def __init__(self, app, http, issuer):
        self.app, self.http, self.issuer = app, http, issuer

    def ask(self, caller, route, body=None):
        key = self.issuer.token(caller) if caller in ("ada", "bo") else f"the-long-key-of-{caller}"
        return self.http.request(*route.split(), json=body, headers={"authorization": f"Bearer {key}"})

    def paused(self, caller="ada", **more):
        run = self.ask(caller, "POST /agents/refund/run", {"prompt": "pay", **more}).json()
        assert run["status"] == "paused", run
        return f"/agents/refund/runs/{run['id']}"

    def approved(self, run, by="maria"):
        assert self.ask(by, f"POST {run}/decisions", {"decisions": {"call_1": "approve"}}).status_code == 202
        return self.ask("token", f"GET {run}?wait=30").json()

    def conversation(self):
        return self.ask("ada", "POST /agents/refund/conversations").json()["id"]

    def mcp(self, caller, method, **params):
        return self.ask(caller, "POST /mcp", {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).json()

    def metrics(self, caller):
        families = text_string_to_metric_families(self.ask(caller, "GET /metrics").text)
        return {(each.name, *each.labels.values()): each.value for family in families for each in family.samples}


@pytest.fixture
def team(request, scratch, monkeypatch):
    scratch.write("till.py", "def pay() -> str:\n    return 'Paid.'")
    scratch.spec("chat", "description: Chats.")
    agents = [scratch.agent(REFUND, "refund").agent, scratch.load("generated.chat").agent]
    for name in KEYS:
        monkeypatch.setenv(f"KEY_{name}", f"the-long-key-of-{name}")
    database = scratch.root / "runs.sqlite" if getattr(request, "param", None) == "sqlite" else None
    with Issuer() as issuer, ModelServer(default=answer) as model:
        monkeypatch.setenv("OPENAI_BASE_URL", model.base_url)
        callers = {name: {"key_env": f"KEY_{name}", **entry} for name, entry in KEYS.items()}
        jwt = {"issuer": issuer.url, "audience": "agents"}
        callers["customers"] = {"jwt": jwt, "can": ["run"], "deps": {"customer-id": "sub"}}
        app = create_app(
            agents, token="the-long-key-of-token", mcp=True, database=database, settings={"callers": callers}
        )
        with TestClient(app) as http:
            yield Team(app, http, issuer)


on_each_store = pytest.mark.parametrize("team", ["memory", "sqlite"], indirect=True)


def test_every_caller_on_every_route(team):
    def status(caller, route):
        body, route = None, route.replace("{file:path}", "js/main.js")
        if "/runs/{id}" in route:
            route = route.replace("/agents/{agent}/runs/{id}", team.paused())
            body = {"decisions": {"call_1": "approve"}} if route.endswith("decisions") else None
        elif "/conversations/{id}" in route:
            route = route.replace("{id}", team.conversation())
        elif route == "POST /mcp":
            body = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
        elif route.startswith("POST") and "conversations" not in route:
            body = {"prompt": "hi"}
        return team.ask(caller, route.replace("{agent}", "refund"), body).status_code

    routes = [f"{method} {route.path}" for route in team.app._routed.routes for method in route.methods - {"HEAD"}]
    assert sorted(routes) == sorted(TABLE)
    for route in routes:
        expected = dict.fromkeys(CALLERS, 403) | {"stranger": 401} | TABLE[route]
        assert {caller: status(caller, route) for caller in expected} == expected, route


def test_someone_elses_looks_like_nothing(team):
    run, conversation, nothing = team.paused(), team.conversation(), uuid4().hex
    assert team.ask("bo", f"GET {run}").json() == team.ask("bo", f"GET /agents/refund/runs/{nothing}").json()
    assert team.ask("chatter", f"GET {run.replace('refund', 'chat')}").status_code == 404
    for verb in ("run", "stream", "runs"):
        reply = team.ask("bo", f"POST /agents/refund/{verb}", {"prompt": "hi", "conversation": conversation})
        assert reply.status_code == 404


def test_a_caller_is_shown_only_its_own_agents(team):
    team.paused()
    team.ask("chatter", "POST /agents/chat/runs", {"prompt": "hi"})
    assert {run["agent"] for run in team.ask("maria", "GET /runs").json()["runs"]} == {"chat", "refund"}
    for listing, key in (("/runs", "runs"), ("/runs/totals", "totals")):
        assert {row["agent"] for row in team.ask("chatter", f"GET {listing}").json()[key]} == {"chat"}
        assert team.ask("chatter", f"GET {listing}?agent=refund").status_code == 403
    assert team.ask("chatter", "GET /me").json()["agents"] == ["chat"]
    assert "refund" not in team.ask("chatter", "GET /openapi.json").text.lower()
    assert "refund" not in team.ask("chatter", "GET /metrics").text
    assert [tool["name"] for tool in team.mcp("chatter", "tools/list")["result"]["tools"]] == ["chat"]
    assert "no tool" in team.mcp("chatter", "tools/call", name="refund", arguments={"prompt": "hi"})["error"]["message"]


def test_the_document_has_what_its_reader_may_do(team):
    customers, staff = (team.ask(caller, "GET /openapi.json") for caller in ("ada", "maria"))
    validate(customers.json())
    assert "customer-id" in team.ask("website", "GET /openapi.json").text
    assert "customer-id" not in customers.text + str(team.mcp("ada", "tools/list"))
    assert "decide_refund" not in customers.text and "start_refund" in customers.text
    assert "decide_refund" in staff.text and "start_refund" not in staff.text


def test_a_bound_dep_comes_from_the_token_alone(team):
    def ask(verb, **more):
        return team.ask("ada", f"POST /agents/refund/{verb}", {"prompt": "hi", **more})

    def call(**more):
        return team.mcp("ada", "tools/call", name="refund", arguments={"prompt": "hi", **more})["result"]

    started = f"/agents/refund/runs/{ask('runs').json()['id']}?wait=30"
    runs = [ask("run", deps={"tone": "dry"}).json(), ask("run", conversation=team.conversation()).json()]
    runs += [read_events(ask("stream").text)[-1][1], team.ask("ada", f"GET {started}").json()]
    runs += [call()["structuredContent"], team.approved(team.paused())]
    assert {(run["output"], run["caller"]) for run in runs} == {("You serve ada.", "customers:ada")}
    for deps in [{name: "bo"} for name in ("customer-id", "customer_id", "Customer-ID")] + [[], None, "{}"]:
        assert {ask(verb, deps=deps).status_code for verb in ("run", "stream", "runs")} == {422}
        assert ask("run", deps=deps, conversation=team.conversation()).status_code == 422
        assert call(deps=deps)["isError"]
    deciding = {"decisions": {"call_1": "approve"}, "deps": {"customer-id": "bo"}}
    assert team.ask("maria", f"POST {team.paused()}/decisions", deciding).status_code == 422
    assert team.approved(team.paused("website", deps={"customer-id": "bo"}))["output"] == "You serve bo."


@pytest.mark.parametrize(("claim", "status"), [("17", 200), (17, 200), ("017", 422), (None, 403), ("", 403)])
def test_a_claim_has_to_be_there_and_fit(scratch, monkeypatch, claim, status):
    agent = scratch.agent("deps: {account: {type: integer, default: 1}}\ninstructions: No. {{ deps.account }}").agent
    with Issuer() as issuer, ModelServer(default=answer) as model:
        monkeypatch.setenv("OPENAI_BASE_URL", model.base_url)
        entry = {"jwt": {"issuer": issuer.url, "audience": "agents"}, "can": ["run"], "deps": {"account": "number"}}
        with TestClient(create_app([agent], settings={"callers": {"customers": entry}})) as http:
            headers = {"authorization": f"Bearer {issuer.token(number=claim)}"}
            reply = http.post("/agents/example/run", json={"prompt": "hi"}, headers=headers)
    assert (reply.status_code, reply.json().get("output")) == (status, "No. 17" if status == 200 else None)


@pytest.mark.parametrize(
    ("dep", "deps", "words"), [("acount", {}, "has a dep"), ("account", {"account": 1}, "all runs")]
)
def test_a_dep_that_cannot_be_bound_stops_the_start(scratch, dep, deps, words):
    entry = {"jwt": {"issuer": "http://127.0.0.1:9", "audience": "agents"}, "can": ["run"], "deps": {dep: "sub"}}
    with pytest.raises(ValueError, match=words):
        create_app([scratch.agent("deps: {account: integer}").agent], deps=deps, settings={"callers": {"all": entry}})


@on_each_store
def test_who_ran_and_who_decided_is_recorded_and_counted(team):
    run = team.approved(team.paused())
    assert (run["caller"], [(each["by"], each["decision"]) for each in run["decisions"]]) == (
        "customers:ada",
        [("maria", "approve")],
    )
    assert run["decisions"][0]["at"] > run["created_at"]
    assert team.ask("bo", f"GET /agents/refund/runs/{run['id']}").status_code == 404
    cancel = f"POST {team.paused()}/cancel"
    assert [team.ask("ada", cancel).json()["status"] for _ in range(2)] == ["cancelled"] * 2
    error = team.ask("ada", "POST /agents/refund/run", {"prompt": "fail"}).json()["error"]["type"]
    metrics = team.metrics("auditor")
    counts = [metrics["agentc_runs_total", "refund", each] for each in ("completed", "paused", "cancelled", "failed")]
    assert counts == [1, 2, 1, 1]
    assert metrics["agentc_errors_total", "refund", error] == 1
    assert metrics["agentc_run_duration_seconds_count", "refund"] == 4
    assert [metrics["agentc_tokens_total", "refund", kind] for kind in ("input", "output")] == [3000, 30]
    assert metrics["agentc_cost_dollars_total", "refund"] == pytest.approx(0.00306)
    assert metrics["agentc_runs_total", "chat", "completed"] == 0
