"""A run becomes a test."""

import asyncio
import json

import pytest
from ruamel.yaml import YAML

from agentc_compiler.load.project import Project
from agentc_compiler.running.agents import BuiltProject
from agentc_compiler.testing.insertion import with_test
from agentc_compiler.testing.saving import FinishedRun, save_as_test
from agentc_runtime import Approve, Deny
from agentc_runtime._as_json import parse_deps
from support.model_server import ModelServer, chat_reply, tool_call

TEST = {"prompt": "Two: lines\n# and {{ more }}", "tools": {"get": {"id": "007", "ok": "true", "none": None}}}


@pytest.mark.parametrize(
    "text",
    [
        "model: a  # why\n\n# the end",
        "\ufeffmodel: a\r\ninstructions: |+\r\n  Hi\r\n",
        "tests:\n    old:   {prompt: Hi}  # keep\n\n# About the model\nmodel: a\n",
        "tests:\n  old:\n    prompt: |\n      Hi\n\n      # text\n# margin\n  older: {prompt: Hi}\nmodel: a\n",
        "tests:  # none yet\nmodel: a\n",
        "tests: {}\nmodel: a\n",
        "tests: {old: {prompt: Hi}}\nmodel: a\n",
        '{"model": "a"}\n',
        "---\n  model: a\n...\n",
    ],
)
def test_only_the_test_is_added(text):
    changed = with_test(text, "yes: 1", TEST)
    before, after = (YAML(typ="safe", pure=True).load(each) for each in (text, changed))
    assert after == before | {"tests": (before.get("tests") or {}) | {"yes: 1": TEST}}
    remaining = iter(changed)
    assert all(character in remaining for character in text)
    assert changed.count("\r\n") in (0, changed.count("\n"))


def test_a_name_that_is_taken_is_refused():
    with pytest.raises(ValueError, match="already"):
        with_test("tests: {a: {}}", "a", TEST)


SPEC = """
deps: {customer: string, token: secret}
retries: 3
tools:
  get: {description: Get., params: {id: string}, returns: {total: decimal}, python: "shop:get"}
  pay:
    description: Pay.
    params: {amount: number}
    python: shop:pay
    approval: true
    checks: {assert: calls.get | length > 0, message: Look first.}
output: {mood: [calm, cross], paid: decimal, reply: string}
"""
SHOP = """
from agentc_runtime import ModelRetry, ToolFailed

def get(id):
    if id != "A":
        raise (ToolFailed if id == "B" else ModelRetry)("Not here.")
    return {"total": __import__("decimal").Decimal("5.50")}

def pay(amount):
    return "paid with token-of-ada"
"""


def test_a_run_with_retries_failures_and_mixed_decisions(scratch, monkeypatch):
    spec = scratch.spec("a", SPEC)
    scratch.write("shop.py", SHOP)
    scratch.build()
    scratch.load("generated.a")
    project, deps_json = Project(scratch.root), json.dumps({"customer": "Ada", "token": "token-of-ada"})
    loaded = BuiltProject(project).load("specs/a.yaml")
    pay, output = tool_call("pay", {"amount": 5.5}), {"mood": "calm", "paid": "5.50", "reply": "Done."}
    turns = [[pay], [tool_call("get", {"id": id}, id) for id in "ABC"], [pay, pay], [tool_call("final_result", output)]]
    options = {"deps": parse_deps(loaded.agent, deps_json), "model": "openai-chat:other"}
    with ModelServer(*(chat_reply(tool_calls=calls) for calls in turns)) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.base_url)
        paused = loaded.agent.run_sync("Go.", **options)
        decisions = dict(zip((call.tool_call_id for call in paused.pending), [Deny("No."), Approve()], strict=True))
        result = loaded.agent.resume_sync(paused, decisions, **options)
    run = FinishedRun(prompt="Go.", input_json="{}", deps_json=deps_json, result=result, model=options["model"])

    saved = asyncio.run(save_as_test(project, loaded, "it pays", run, spec_text=spec.read_text()))

    assert "token-of-ada" not in saved.spec_text + saved.recording_text
    test = YAML(typ="safe", pure=True).load(saved.spec_text)["tests"]["it pays"]
    assert (test["approve"], test["tools"], len(test["tool_cases"])) == (
        [False, True],
        {"pay": "paid with [secret]"},
        3,
    )
    assert test["expect"][:2] == ['output.mood == "calm"', "output.paid == 5.50"]
    spec.write_text(saved.spec_text)
    scratch.write(saved.recording_path, saved.recording_text.encode())
    assert scratch.agentc("test").stdout == "pass a: it pays (recording of openai-chat:other)\n"
    with pytest.raises(ValueError, match="has changed"):
        asyncio.run(save_as_test(project, loaded, "b", run, spec_text=saved.spec_text.replace("Get.", "Find.")))
