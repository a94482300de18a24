"""Replies that differ from what the document describes."""

import json

import pytest

from agentc_runtime import Paused, RetryPromptPart, ToolCallPart
from agentc_runtime.testing import ScriptedModel
from support.model_server import ModelServer, Reply
from support.openapi import TEXT, called, content, document, operation, ref, toolset

LINE = {
    "type": "object",
    "required": ["count"],
    "properties": {"count": {"type": "integer"}, "unit-name": {**TEXT, "maxLength": 9}},
}
ORDER = {
    "type": "object",
    "required": ["total", "state", "lines"],
    "additionalProperties": False,
    "properties": {
        "ok": {"type": "boolean", "enum": [True]},
        "total": {"type": "number"},
        "state": {"enum": ["open", "paid"]},
        "lines": {"type": "array", "items": LINE},
        "tree": ref("Tree"),
    },
}
TREE = {"anyOf": [TEXT, {"type": "array", "items": ref("Tree")}]}
GOOD = {"total": 5, "state": "open", "lines": [{"count": 1}], "tree": ["a", ["b"]]}
DRIFTED = [
    GOOD | {"floor": 2},
    GOOD | {"state": "held"},
    GOOD | {"state": None},
    GOOD | {"lines": [{"count": 1, "unit-name": 7}]},
    GOOD | {"tree": [1], "ok": True},
    {"total": 5, "lines": [{"count": 1}]},
]
OTHER = [
    Reply({"ok": False, "error": "no_funds"}),
    Reply(GOOD | {"ok": False, "why": "no_funds"}),
    Reply({"job": "no_funds"}, 202),
    Reply("no_funds", headers={"Content-Type": "text/plain"}),
    Reply("<p>no_funds</p>", headers={"Content-Type": "application/json"}),
]
HOOKS = """
from agentc_runtime import Capability

class Passes(Capability):
    async def after_tool_execute(self, ctx, use, result):
        return result
"""
ENOUGH = "calls.get and calls.get[-1].result.total > 1"


@pytest.fixture
def service():
    with ModelServer(default=Reply(GOOD)) as server:
        yield server


@pytest.fixture
def build(scratch, service):
    def build(more="", **pay):
        scratch.write("hooks.py", HOOKS)
        replies = {"responses": {"200": content(ref("Order"))}}
        paths = {"/a": {"get": operation("get", **replies), "post": operation("pay", **replies)}}
        described = document(paths, url=service.url, components={"schemas": {"Order": ORDER, "Tree": TREE}})
        return scratch.agent(toolset(scratch, described, tools={"pay": pay}) + more).agent

    return build


def answers(agent, *tools):
    model = ScriptedModel([*(ToolCallPart(tool, {}) for tool in tools), "Done."])
    agent.run_sync("Go.", model=model)
    return [request.messages[-1].parts[0] for request in model.requests[1:]]


@pytest.mark.parametrize("more", ["", "capabilities: [{python: 'hooks:Passes'}]"])
def test_the_model_gets_a_drifted_reply_and_checks_read_what_fits(more, build, service):
    condition = f"{ENOUGH} and calls.get[-1].result.lines | map(attribute='count') | sum == 1"
    agent = build(more, checks=[{"assert": condition, "message": "No."}])
    for reply in DRIFTED:
        service.script(Reply(reply))
        got, paid = answers(agent, "get", "pay")
        assert (got.outcome, got.content, paid.outcome) == ("success", reply, "success")


def test_a_check_that_needs_a_drifted_field_refuses(build, service):
    service.script(Reply(GOOD | {"total": None}))
    _, refusal = answers(build(checks=[{"assert": ENOUGH, "message": "No."}]), "get", "pay")
    assert isinstance(refusal, RetryPromptPart)
    assert "no usable 'total'" in refusal.content
    assert len(service.requests) == 1


def test_a_check_can_show_a_drifted_reply(build, service):
    service.script(Reply(GOOD | {"state": "held", "lines": [{"count": "one", "unit-name": "kg"}]}))
    check = {"assert": "not calls.get", "message": "{{ calls.get | map(attribute='result') | list | tojson }}"}
    assert "kg" in answers(build(checks=[check]), "get", "pay")[1].content


def test_a_when_that_needs_a_drifted_field_does_not_hold(build, service):
    service.script(Reply(GOOD | {"total": "5"}))
    answers(build(when=ENOUGH), "get", "pay")
    assert len(service.requests) == 1


def test_an_approval_that_needs_a_drifted_field_asks(build, service):
    service.script(Reply(GOOD | {"total": "0"}))
    model = ScriptedModel([ToolCallPart("get", {}), ToolCallPart("pay", {})])
    assert isinstance(build(approval=ENOUGH).run_sync("Go.", model=model), Paused)


def test_a_payment_is_not_made_again_whatever_its_reply(build, service):
    agent = build(when="not calls.pay")
    for count, reply in enumerate([*map(Reply, DRIFTED), *OTHER, Reply(status=204)], 1):
        service.script(reply)
        answers(agent, "pay", "pay")
        assert len(service.requests) == count


def test_another_reply_reaches_the_model_as_a_failure(build, service):
    agent = build(when="calls.get")
    for reply in OTHER:
        service.script(reply)
        failure, refusal = answers(agent, "get", "pay")
        assert (failure.outcome, "no_funds" in failure.content) == ("failed", True)
        assert isinstance(refusal, RetryPromptPart)


def test_a_refusal_with_status_200_is_not_called_done(build, service):
    service.script(OTHER[0])
    failure = called(build(), "pay", {})
    assert (failure.outcome, "no_funds" in failure.content) == ("failed", True)
    assert "may or may not have taken effect" in failure.content


@pytest.mark.parametrize("select", [{}, {"select": "data"}])
def test_an_http_tool_passes_on_the_reason_but_no_other_data(select, scratch, service):
    pay = {
        "description": "Pay.",
        "returns": {"receipt": "string"},
        "http": {"method": "POST", "url": service.url, **select},
    }
    service.script(Reply({"ok": False, "error": "no_funds", "card": "4242"}))
    failure = called(scratch.agent(f"tools:\n  pay: {json.dumps(pay)}\n").agent, "pay", {})
    assert failure.outcome == "failed"
    assert [word in failure.content for word in ("no_funds", "4242", "may or may not")] == [True, False, True]
