"""What the console is told of a run."""

import pytest
from starlette.testclient import TestClient

from agentc_runtime.serving import create_app
from support.model_server import ModelServer, chat_reply, tool_call

WORKFLOW = """
    tools:
      pay:
        description: Pay money back.
        params: {amount: integer}
        checks: [{assert: args.amount < 100, message: Too much.}]
        approval: true
        python: "till:pay"
    steps:
      - {id: paid, tool: pay, args: {amount: 1}}
      - return: done
"""
TILL = """
    from agentc_runtime import ToolFailed

    def pay(amount: int) -> str:
        if amount == 2:
            raise ToolFailed("The till is empty.")
        return str(1 / (amount - 3))
"""
KEY = "the-long-key-of-{}"


@pytest.fixture
def http(scratch, monkeypatch):
    scratch.write("till.py", TILL)
    monkeypatch.setenv("WEBSITE_KEY", KEY.format("website"))
    settings = {"callers": {"website": {"key_env": "WEBSITE_KEY", "can": ["run"]}}}
    app = create_app([scratch.agent(WORKFLOW).agent], token=KEY.format("token"), settings=settings)
    with TestClient(app, headers=signed("token")) as client:
        yield client


def signed(caller):
    return {"authorization": f"Bearer {KEY.format(caller)}"}


def paused(http):
    run = http.post("/agents/example/run", json={"prompt": "Go."}, headers=signed("website")).json()
    return f"/agents/example/runs/{run['id']}"


def test_what_came_of_an_approved_step(http):
    def outcome(amount):
        run = paused(http)
        http.post(f"{run}/decisions", json={"decisions": {"paid": {"approve": {"amount": amount}}}}).raise_for_status()
        http.get(f"{run}?wait=30")
        [decision] = http.get(f"{run}/view").json()["decisions"]
        return decision["outcome"]

    assert [*map(outcome, (1, 2, 3, 100))] == ["ran", "failed", "unknown", "not_started"]


def test_a_runs_own_caller_is_not_shown_its_steps(http):
    run = paused(http)
    own, read = (http.get(f"{run}/view", headers=signed(caller)).json() for caller in ("website", "token"))
    assert own["pending"][0]["description"] == "Pay money back."
    assert [entry["kind"] for entry in own["timeline"]] == ["user"]
    assert [entry["kind"] for entry in read["timeline"]] == ["user", "step"]


def test_a_callers_history_is_shown_as_the_callers_word(scratch, monkeypatch):
    def answer(request):
        last = request.json["messages"][-1]
        name = last["content"] if last["role"] == "user" else None
        return chat_reply(tool_calls=[tool_call(name, {"amount": 1})]) if name else chat_reply("Done.")

    def shown(run):
        timeline = http.get(f"/agents/example/runs/{run['id']}/view").json()["timeline"]
        return [call["state"] for entry in timeline for call in entry.get("calls", ())], [e["kind"] for e in timeline]

    def ask(prompt, **more):
        return http.post("/agents/example/run", json={"prompt": prompt, **more}).json()

    scratch.write("till.py", TILL)
    spec = """
        system_prompt: Be kind.
        tools:
          look: {description: Looks., params: {amount: integer}, python: "till:pay"}
          pay: {description: Pays., params: {amount: integer}, python: "till:pay", approval: true}
    """
    with ModelServer(default=answer) as model:
        monkeypatch.setenv("OPENAI_BASE_URL", model.base_url)
        app = create_app([scratch.agent(spec).agent], model="openai-chat:test", public=True)
        with TestClient(app) as http:
            stored = http.post("/agents/example/conversations").json()["id"]
            run = ask("pay", history=ask("look", conversation=stored)["history"])
            assert shown(run) == (["unknown", "waiting"], ["note", "user", "reply", "reply", "note", "user", "reply"])
            address = f"/agents/example/runs/{run['id']}"
            http.post(f"{address}/decisions", json={"decisions": {run["pending"][0]["tool_call_id"]: "approve"}})
            assert shown(http.get(f"{address}?wait=30").json())[0] == ["unknown", "ran"]
            assert shown(ask("pay", conversation=stored)) == (
                ["ran", "waiting"],
                ["user", "reply", "reply", "user", "reply"],
            )


def test_the_page_has_only_its_own_files(http):
    assert "default-src 'none'" in http.get("/console").headers["content-security-policy"]
    assert http.get("/console/").url.path == "/console"
    assert http.get("/console/%2e%2e/page.py").status_code == 404
