"""Workflows beside secrets, toolsets and handoffs, and what a terminal and a server show of their steps."""

import asyncio
import json
import os
import pty
import subprocess
import sys
from contextlib import suppress

import pytest

from agentc_runtime import Approve, Deny, Paused, Return, StepFailed, ToolCallPart
from agentc_runtime.testing import ScriptedModel
from serving.shop import Shop, read_events
from support.model_server import ModelServer, Reply
from support.project import MAIN

SECRET = "hunter2hunter2"
VAULT = """
from agentc_runtime import ToolFailed

seen = []


def peek(ctx, how: str) -> str:
    seen.append(how)
    secret = ctx.deps.token.get_secret_value()
    if how == "return":
        return f"It is {secret}."
    raise (ToolFailed if how == "fail" else RuntimeError)(f"No luck with {secret}.")
"""
PEEK = """
deps: {token: {type: secret, env: VAULT_TOKEN}}
tools:
  peek: {description: Look., params: {how: string}, returns: string, python: 'vault:peek', context: true}
"""
WRITER = "agents: {writer: {instructions: Write.}}\n"
PEEKING = "{id: got, tool: peek, args: {how: '{{ prompt }}'}, on_error: [{value: '{{ error.message }}'}]}"
TRANSFER = ToolCallPart("transfer_to_desk")


@pytest.fixture(autouse=True)
def _vault(scratch, monkeypatch):
    monkeypatch.setenv("VAULT_TOKEN", SECRET)
    scratch.write("vault.py", VAULT)


def stored(paused):
    return Paused.from_json(paused.to_json())


@pytest.mark.parametrize("how", ["return", "fail", "crash"])
@pytest.mark.parametrize("last", ["{id: sure, ask: '{{ steps.got }}'}", "{return: '{{ steps.got }}'}"])
def test_a_secret_that_a_tool_lets_out_reaches_no_prompt_event_or_pause(scratch, how, last):
    steps = f"steps: [{PEEKING}, {{agent: writer, prompt: '{{{{ steps.got }}}}'}}, {last}]"
    agent = scratch.agent(PEEK + WRITER + steps).agent
    model = ScriptedModel(["Done.", "Done."])

    async def streamed():
        async with agent.stream(how, model=model) as stream:
            return [event async for event in stream]

    events, outcome = asyncio.run(streamed()), agent.run_sync(how, model=model)
    shown = outcome.to_json() if isinstance(outcome, Paused) else outcome.output
    assert "It is" in shown or "No luck" in shown
    assert SECRET not in f"{shown} {events} {model.requests}"


@pytest.mark.parametrize("how", ["fail", "crash"])
def test_a_secret_reaches_no_error_of_an_inner_workflow(scratch, how):
    scratch.spec("inner", PEEK + "steps: [{id: got, tool: peek, args: {how: '{{ prompt }}'}}]")
    agent = scratch.agent("steps: [{id: outer, agent: inner, prompt: '{{ prompt }}'}]").agent
    with pytest.raises(StepFailed, match=r"outer.*got.*No luck") as raised:
        agent.run_sync(how)
    assert SECRET not in str(raised.value)


def test_a_secret_in_an_answer_is_not_stored(scratch):
    agent = scratch.agent(PEEK.split("tools")[0] + "steps: [{id: a, ask: A}, {id: b, ask: '{{ steps.a }}'}]").agent
    paused = agent.resume_sync(stored(agent.run_sync("Go")), {"a": Return(f"Use {SECRET}")})
    assert "Use" in paused.to_json() and SECRET not in paused.to_json()


def test_a_step_calls_a_tool_of_a_toolset(scratch, monkeypatch):
    reply = {"type": "object", "required": ["count"], "properties": {"count": {"type": "integer"}}}
    operation = {
        "operationId": "getStock",
        "summary": "Count an item.",
        "parameters": [{"name": "code", "in": "path", "required": True, "schema": {"type": "string"}}],
        "responses": {"200": {"description": "The count.", "content": {"application/json": {"schema": reply}}}},
    }
    document = {"openapi": "3.1.0", "info": {"title": "Shop", "version": "1"}, "paths": {"/{code}": {"get": operation}}}
    scratch.write("specs/_shop.json", json.dumps(document))
    with ModelServer(default=lambda request: Reply({"count": 4})) as server:
        monkeypatch.setenv("SHOP_URL", server.base_url)
        agent = scratch.agent("""
            deps: {shop: {type: url, env: SHOP_URL}}
            output: integer
            toolsets:
              shop:
                openapi: _shop.json
                base_url: "{{ deps.shop }}"
                prefix: shop
                tools: {getStock: {approval: true}}
            steps:
              - {id: stock, tool: shop_getStock, args: {code: "{{ prompt }}"}}
              - return: "{{ steps.stock.count + 1 }}"
        """).agent
        assert agent.resume_sync(stored(agent.run_sync("a1")), {"stock": Approve()}).output == 5
        assert len(server.requests) == 1


def test_a_workflow_that_is_a_tool_resumes_after_a_handoff(scratch):
    steps = "steps: [{agent: writer, prompt: Go}, {tool: peek, args: {how: return}}, {id: name, ask: 'Who?'}]"
    scratch.spec("form", PEEK + WRITER + steps)
    scratch.spec("desk", "tools: {form: {description: Fill it in., agent: form}}")
    agent = scratch.agent("handoffs: [desk]").agent
    model = ScriptedModel([TRANSFER, ToolCallPart("form", {"prompt": "Go"}), "Written.", "Thanks."])
    paused = stored(agent.run_sync("Hi", model=model))
    (call,) = paused.pending
    result = agent.resume_sync(paused, {call.tool_call_id: Return("Ada")}, model=model)
    assert (result.output, result.usage.requests) == ("Thanks.", 4)
    assert model.requests[-1].messages[-1].parts[0].content == "Ada"
    assert scratch.load("vault").seen == ["return"]


def test_a_handoff_inside_a_step_holds_over_a_pause_and_over_turns(scratch):
    scratch.spec("desk", "instructions: Desk.\ntools: {pay: {description: Pay., external: true}}")
    scratch.spec("front", "instructions: Front.\nhandoffs: [desk]")
    agent = scratch.agent("""
        agents: {editor: {instructions: Editor.}}
        steps: [{agent: front, thread: main}, {agent: editor, thread: main, prompt: Shorten it.}]
    """).agent
    model = ScriptedModel([TRANSFER, ToolCallPart("pay"), "Paid.", "Short.", "Again.", "Short."])
    paused = stored(agent.run_sync("Hi", model=model))
    result = agent.resume_sync(paused, {paused.pending[0].tool_call_id: Deny()}, model=model)
    agent.run_sync("More", history=result.messages, model=model)
    told = [request.parameters.instructions for request in model.requests]
    assert told == ["Front.", "Desk.", "Desk.", "Editor.", "Desk.", "Editor."]


def test_a_workflows_own_agents_hand_off_to_each_other_and_to_the_project(scratch):
    scratch.spec("bank", "instructions: Bank.\ndeps: {who: string}\ntools: {pay: {description: Pay., external: true}}")
    agent = scratch.agent("""
        deps: {who: {type: string, default: Ada}}
        agents:
          front: {instructions: Front., handoffs: [desk]}
          desk: {instructions: Desk., handoffs: [front, bank], output: {seat: string}}
        steps:
          - {id: said, agent: front, thread: main}
          - match: steps.said
            cases:
              DeskOutput: [{return: "Seat {{ steps.said.seat }}"}]
              string: [{return: "{{ steps.said }}"}]
    """).agent
    assert scratch.build(typecheck=True) == []
    seated = [TRANSFER, ToolCallPart("transfer_to_front"), TRANSFER, ToolCallPart("final_result", {"seat": "3A"})]
    model = ScriptedModel([*seated, ToolCallPart("transfer_to_bank"), ToolCallPart("pay"), "Paid."])
    first = agent.run_sync("Hi", model=model)
    paused = stored(agent.run_sync("Pay.", history=first.messages, model=model))
    second = agent.resume_sync(paused, {paused.pending[0].tool_call_id: Return("ok")}, model=model)
    assert (first.output, second.output) == ("Seat 3A", "Paid.")
    told = [request.parameters.instructions for request in model.requests]
    assert told == ["Front.", "Desk.", "Front.", "Desk.", "Desk.", "Bank.", "Bank."]


def test_a_spec_test_follows_a_handoff_between_a_workflows_own_agents(scratch):
    scratch.agent("""
        types: {Answer: {fields: {text: string}}}
        agents: {front: {handoffs: [desk], output: Answer}, desk: {output: Answer}}
        steps: [{id: said, agent: front, thread: main}, {return: "{{ steps.said.text }}"}]
        tests:
          passes on:
            prompt: Hi
            script: [{call: transfer_to_desk}, {output: {text: Done.}}]
            expect: [output == "Done."]
    """)
    done = scratch.agentc("test")
    assert done.exit_code == 0, done.output


@pytest.mark.parametrize(
    ("agents", "said"),
    [
        ("{front: {handoffs: [front]}}", "cannot hand off to itself"),
        ("{front: {handoffs: [dsk]}, desk: {}}", "did you mean 'desk'"),
        ("{front: {handoffs: [example]}}", "is a workflow"),
        ("{front: {handoffs: [desk]}, desk: {tools: {t: {description: T., agent: front}}}}", "in a circle"),
        ("{front: {handoffs: [desk]}, desk: {output: nonsense}}", "no type 'nonsense'"),
        ("{front: {handoffs: [hall, bank]}, bank: {}}", "two agents called 'bank'"),
    ],
)
def test_a_wrong_handoff_of_a_workflows_own_agent_is_reported(scratch, agents, said):
    scratch.spec("bank", "")
    scratch.spec("hall", "handoffs: [bank]")
    scratch.spec("example", f"agents: {agents}\nsteps: [{{agent: front, thread: main}}]")
    (found,) = scratch.build()
    assert said in f"{found['message']} {found['help']}"


SHOWN = PEEK + f"steps: [{{for_each: [1, 2], steps: [{PEEKING}]}}, {{return: Done.}}]"


def test_the_terminal_shows_the_steps(scratch):
    scratch.spec("shown", SHOWN)
    screen, terminal = pty.openpty()
    command, shown = [sys.executable, "-c", MAIN, "run", "shown", "fail"], b""
    with subprocess.Popen(command, cwd=scratch.root, stdin=terminal, stdout=terminal, stderr=terminal):
        os.close(terminal)
        with suppress(OSError):  # That is how a terminal ends.
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)
    assert b"step for_each.2.got failed: No luck" in shown and SECRET.encode() not in shown


def test_a_servers_stream_shows_the_steps(scratch):
    scratch.spec("shown", SHOWN)
    assert scratch.build() == []
    with Shop(scratch) as shop:
        text = shop.post("shown/stream", "fail").text
    *events, (last, run) = read_events(text)
    failed = [data["path"] for name, data in events if name == "step-end" and data["outcome"] == "failed"]
    assert (failed, last, run["output"]) == (["for_each.1.got", "for_each.2.got"], "run", "Done.")
    assert SECRET not in text
