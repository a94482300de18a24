"""An eval calls no service unless `real_tools` names its tool."""

import json

import pytest

from support.model_server import ModelServer, Reply, chat_reply, tool_call

TOOL = """
tools:
  pay:
    description: Pays.
    returns: string
    approval: APPROVAL
    http: {method: POST, url: "SERVICE/pay"}
"""
CALLERS = {
    "an agent": TOOL,
    "a step": TOOL + "steps:\n  - tool: pay\n",
    "a step's agent": "agents:\n  payer:"
    + TOOL.replace("\n", "\n    ")
    + "\nsteps:\n  - {agent: payer, prompt: Pay.}\n",
}


def pay_and_report(request):
    last = request.json["messages"][-1]
    return chat_reply(last["content"]) if last["role"] == "tool" else chat_reply(tool_calls=[tool_call("pay")])


@pytest.fixture(params=CALLERS)
def measure(request, scratch, monkeypatch):
    """Gives the variant's report, and how often the service has been called so far."""
    with ModelServer(default=pay_and_report) as model, ModelServer(default=Reply('"real"')) as service:
        monkeypatch.setenv("OPENAI_BASE_URL", model.base_url)
        scratch.write("specs/_rows.csv", "prompt\nPay.\n")

        def measure(keys, approval="false"):
            spec = CALLERS[request.param].replace("SERVICE", service.url).replace("APPROVAL", approval)
            scratch.spec("a", f"{spec}evals:\n  e: {{rows: _rows.csv, scores: {{given: output == 'given'}}, {keys}}}")
            [report] = json.loads(scratch.agentc("eval", "--json").stdout)
            [variant] = report["variants"]
            return variant["scores"]["given"]["mean"], variant["errors"], len(service.requests)

        yield measure


def test_a_given_result_stands_in_for_the_tool(measure):
    assert measure("tools: {pay: given}") == (1, 0, 0)


def test_it_also_stands_in_after_an_approval(measure):
    assert measure("tools: {pay: given}, approve: true", approval="true") == (1, 0, 0)


def test_a_tool_without_a_result_fails_the_row(measure):
    assert measure("") == (0, 1, 0)


def test_a_real_tool_runs_once(measure):
    assert [measure("real_tools: [pay]") for _ in range(2)] == [(0, 0, 1)] * 2
