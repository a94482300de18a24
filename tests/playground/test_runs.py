"""Runs and conversations, which the server keeps whether or not a page is watching."""

import json
import os
import signal

import pytest

from support.bedrock_wire import delta, frame, stream
from support.hosts import HOSTS, MODELS
from support.model_server import chat_stream, error_reply, tool_call
from support.playground_runs import PlaygroundRun

pytestmark = pytest.mark.slow

PAYING = "tools:\n  pay: {description: Pay., params: {amount: integer}, python: 'shop:pay', approval: true}"
SHOP = """
import os

with open("pid.txt", "w") as file:
    file.write(str(os.getpid()))

def pay(amount):
    with open("paid.txt", "a") as file:
        file.write(f"{amount}\\n")
    return "receipt-7"
"""
APPROVE = {"choice": "approve"}


def said(request):
    return [message["content"] for message in request.json["messages"]]


def of_kind(kind, events):
    return [event for event in events if event["kind"] == kind]


def bedrock_host(request, tool, value):
    start = {"contentBlockIndex": 0, "start": {"toolUse": {"toolUseId": "tooluse_1", "name": tool}}}
    call = [frame("contentBlockStart", start), delta(0, toolUse={"input": json.dumps(value)})]
    stop = frame("messageStop", {"stopReason": "tool_use" if tool else "end_turn"})
    usage = frame("metadata", {"usage": {"inputTokens": 10, "outputTokens": 5}})
    return stream(*(call if tool else [delta(0, text=json.dumps(value))]), stop, usage)


@pytest.mark.parametrize("protocol", ["responses", "anthropic", "gemini", "bedrock"])
def test_each_provider_streams_pauses_is_saved_and_talks_on(scratch, dev, model, protocol):
    name = (MODELS | {"bedrock": "bedrock:us.anthropic.claude-haiku-4-5-20251001-v1:0"})[protocol]
    host = (HOSTS | {"bedrock": bedrock_host})[protocol]
    scratch.spec("example", f"model: {name}\n{PAYING}")
    scratch.write("shop.py", SHOP)
    replies = [("pay", {"amount": 5}), (None, "Paid."), (None, "Welcome.")]
    model.script(*(lambda request, reply=reply: host(request, *reply) for reply in replies))
    hosts = dict.fromkeys(
        ("ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "AWS_ENDPOINT_URL_BEDROCK_RUNTIME"), model.url
    )
    account = {"AWS_REGION": "eu-west-1", "AWS_ACCESS_KEY_ID": "AKIDTEST", "AWS_SECRET_ACCESS_KEY": "secret"}
    run = PlaygroundRun(dev(**hosts, **account).client)

    [call] = run.start(prompt="Pay 5.")[-1]["pending"]
    assert (call["text"], (scratch.root / "paid.txt").exists()) == ('{"amount": 5}', False)
    events = run.answer({call["id"]: APPROVE})
    assert [(each["id"], each["outcome"]) for each in of_kind("call-state", events)] == [
        (call["id"], "running"),
        (call["id"], "success"),
    ]
    assert "".join(each["text"] for each in of_kind("part-delta", events)) == events[-1]["text"] == '"Paid."'
    assert [each["tokens"] for each in of_kind("request-end", run.events)] == [{"input": 10, "output": 5}] * 2
    assert run.post("test", name="it pays").status_code == 200
    assert scratch.agentc("test").stdout == f"pass example: it pays (recording of {name})\n"

    assert run.reply(prompt="Thanks.")[-1]["text"] == '"Welcome."'
    assert all(text in model.requests[-1].body for text in (b"Pay 5.", b"receipt-7", b"Paid.", b"Thanks."))
    assert all(sent.json.get("stream") or "stream" in sent.path for sent in model.requests)
    assert (scratch.root / "paid.txt").read_text() == "5\n"
    assert "one turn" in run.post("test", name="both").json()["message"]


def test_a_call_is_decided_once(scratch, dev, model):
    scratch.spec("example", PAYING)
    scratch.write("shop.py", SHOP)
    first, second = (tool_call("pay", {"amount": amount}, f"pay{amount}") for amount in (1, 2))
    model.script(chat_stream(tool_calls=[first, second]), chat_stream("Done."))
    (run := PlaygroundRun(dev().client)).start(prompt="Go.")

    def decide(id_, pause=run.pause["number"]):
        return run.post("answers", pause=pause, answers={id_: APPROVE}).status_code

    assert [decide("pay1", pause=1), decide("pay1"), decide("pay1"), decide("other")] == [409, 200, 409, 409]
    assert run.client.put("/runs/another", json={"path": run.path, "prompt": "Go."}).status_code == 409
    assert not (scratch.root / "paid.txt").exists()
    assert [decide("pay2"), decide("pay2")] == [200, 409]
    assert run.wait()[-1]["kind"] == "result"
    assert sorted((scratch.root / "paid.txt").read_text().split()) == ["1", "2"]


def test_a_pause_expires_with_its_process_or_to_make_room(scratch, dev, model):
    scratch.write("shop.py", SHOP)
    for name in "abcdefg":
        scratch.spec(name, PAYING)
        model.script(chat_stream(tool_calls=[tool_call("pay", {"amount": 1})]))
    client = dev().client
    runs = [PlaygroundRun(client, f"specs/{name}.yaml") for name in "abcdefg"]
    runs[0].start(prompt="Go.")
    os.kill(int((scratch.root / "pid.txt").read_text()), signal.SIGKILL)
    assert runs[0].wait()[-1]["message"] == "Its process has ended."
    for run in runs[1:]:
        run.start(prompt="Go.")
    assert "only 4 other agents" in runs[1].wait()[-1]["message"]
    for run, status in zip(runs, [409, 409, 200], strict=False):
        assert run.post("answers", pause=run.pause["number"], answers={"call_pay": APPROVE}).status_code == status


def test_a_conversation_outlasts_a_failure_and_a_stop_but_not_a_crash(scratch, dev, model):
    scratch.spec("example", "deps: {count: integer}\ntools:\n  crash: {description: Crash., python: 'shop:crash'}")
    scratch.write("shop.py", "import os\ndef crash(): os._exit(1)")
    model.script(error_reply(400), chat_stream("Never.", stall_after=1), chat_stream(tool_calls=[tool_call("crash")]))
    run, deps = PlaygroundRun(dev().client), {"deps_json": '{"count": 1}'}
    assert run.start(prompt="One.", **deps)[-1]["can_go_on"]
    assert run.reply(prompt="Lacks its deps.")[-1]["can_go_on"]
    run.post("turns", path=run.path, prompt="Two.", **deps)
    assert model.wait_for_requests(2, timeout=120)
    run.post("stop")
    assert run.wait()[-1]["can_go_on"]

    events = run.reply(prompt="Three.", **deps)

    assert "".join(map(str, said(model.requests[2]))).replace("\n", "") == "One.Two.Three."
    assert [each["outcome"] for each in of_kind("call-state", events)] == ["running"]
    assert (events[-1]["kind"], events[-1]["can_go_on"]) == ("error", False)
    assert run.post("turns", path=run.path, prompt="Four.", **deps).status_code == 409


def test_the_next_turn_goes_to_whoever_holds_the_conversation(scratch, dev, model):
    scratch.spec("seats", "description: Seats.\ninstructions: You find seats.")
    scratch.spec(
        "example", "instructions: You sort.\ninput: {text: string}\nprompt: '{{ input.text }}'\nhandoffs: [seats]"
    )
    model.script(chat_stream(tool_calls=[tool_call("transfer_to_seats")]), chat_stream("12A."), chat_stream("12B."))
    run = PlaygroundRun(dev().client)
    assert of_kind("handoff", run.start(input_json='{"text": "A seat."}'))[0]["text"] == "example hands over to seats"
    assert of_kind("handoff", run.reply(prompt="Another."))[0]["text"] == "seats still holds the conversation"
    assert [said(model.requests[2])[at] for at in (0, -2, -1)] == ["You find seats.", "12A.", "Another."]


@pytest.mark.parametrize("thread", ["main", "own"])
def test_a_workflow_goes_on_only_if_it_remembers(scratch, dev, model, thread):
    step = {"id": "said", "agent": "talk", "thread": thread, "prompt": "{{ input.text }}"}
    steps = json.dumps([step, {"return": "{{ steps.said }}"}])
    scratch.spec("example", f"input: {{text: string}}\nagents: {{talk: {{instructions: Talk.}}}}\nsteps: {steps}")
    model.script(chat_stream("Hello."), chat_stream("Again."))
    run = PlaygroundRun(dev().client)
    assert run.start(input_json='{"text": "One."}')[-1]["can_go_on"] == (thread == "main")
    if thread == "main":
        run.reply(input_json='{"text": "Two."}')
        assert said(model.requests[1]) == ["Talk.", "One.", "Hello.", "Two."]
