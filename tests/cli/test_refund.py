"""The refund example, from the command line, against the example shop."""

import json
import runpy
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from support.model_server import ModelServer, chat_reply, tool_call

ROOT = Path(__file__).parents[2]
EXAMPLE = runpy.run_path(str(ROOT / "examples/refund_shop.py"))
DEPS = json.dumps({"customer_name": "Ada", "shop_token": EXAMPLE["TOKEN"]})


@pytest.fixture
def shop(scratch, monkeypatch):
    scratch.write("specs/refund.yaml", (ROOT / "specs/refund.yaml").read_bytes())
    with EXAMPLE["Shop"]() as server:
        monkeypatch.setenv("SHOP_URL", server.url)
        monkeypatch.setenv("SHOP_TOKEN", EXAMPLE["TOKEN"])
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield server
        server.shutdown()
        thread.join()


@pytest.fixture
def model(monkeypatch):
    with ModelServer() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.base_url)
        yield server


def calls(name, *args):
    return chat_reply(tool_calls=[tool_call(name, each, id=f"{name}{number}") for number, each in enumerate(args)])


def start(scratch, model, order, *amounts, flags=(), typed=None):
    payments = [{"order_id": order, "amount": amount} for amount in amounts]
    model.script(calls("get_order", {"order_id": order}), calls("pay_refund", *payments))
    model.script(calls("final_result_Resolved", {"amount": sum(amounts), "reply": "Paid."}))
    arguments = "run", "refund", "It broke.", "--deps", DEPS, "--model", "openai-chat:stub", *flags
    return scratch.agentc(*arguments, input=typed, terminal=typed is not None)


def test_a_small_refund_is_paid(scratch, shop, model):
    result = start(scratch, model, "A17", 20)
    assert (result.exit_code, json.loads(result.stdout)["kind"]) == (0, "Resolved")
    assert shop.orders["A17"].refunded == 20
    assert not any(EXAMPLE["TOKEN"].encode() in request.body for request in model.requests)


def test_a_large_one_pauses_and_is_approved_once_in_another_process(scratch, shop, model):
    result = start(scratch, model, "B42", 500)
    [file] = scratch.root.glob("*.paused.json")
    assert (result.exit_code, result.stdout, shop.orders["B42"].refunded) == (3, "", 0)
    assert f"agentc resume {file.name} --approve" in result.stderr
    assert EXAMPLE["TOKEN"] not in file.read_text()

    undecided, unfit = scratch.agentc("resume", file.name), scratch.agentc("resume", file.name, "--result", "5")
    assert (undecided.exit_code, unfit.exit_code, file.exists()) == (2, 1, True)

    command = [Path(sys.executable).with_name("agentc"), "resume", file.name, "--approve"]
    resumed = subprocess.run(command, cwd=scratch.root, capture_output=True, text=True, check=True)
    assert json.loads(resumed.stdout)["value"]["amount"] == shop.orders["B42"].refunded == 500
    assert "only once" in scratch.agentc("resume", file.name, "--approve").stderr


def test_a_denied_refund_is_not_paid_and_cannot_be_reported_as_paid(scratch, shop, model):
    paused = json.loads(start(scratch, model, "B42", 500, flags=["--json"]).stdout)["paused"]
    model.script(calls("final_result_Escalate", {"reason": "Denied."}))
    decisions = json.dumps({paused["pending"][0]["tool_call_id"]: {"deny": "Ask for a photo."}})
    result = scratch.agentc("resume", paused["file"], "--decisions", decisions)
    assert (json.loads(result.stdout)["kind"], shop.orders["B42"].refunded) == ("Escalate", 0)
    assert "Ask for a photo." in model.requests[2].json["messages"][-1]["content"]


def test_a_pause_is_used_up_only_once_calls_may_have_run(scratch, shop, model):
    start(scratch, model, "B42", 500)
    [file] = scratch.root.glob("*.paused.json")
    for flags in (["--approve", "--model", "nonsense"], ["--result", "[" * 5000]):
        assert (scratch.agentc("resume", file.name, *flags).exit_code, file.exists()) == (1, True)
    assert shop.orders["B42"].refunded == 0

    with pytest.MonkeyPatch.context() as patch, ModelServer() as failing:
        patch.setenv("OPENAI_BASE_URL", failing.base_url)
        failed = scratch.agentc("resume", file.name, "--approve")
    assert (failed.exit_code, file.exists(), shop.orders["B42"].refunded) == (1, False, 500)
    assert f"{file.name}.used" in failed.stderr


def test_splitting_a_large_refund_does_not_avoid_the_question(scratch, shop, model):
    assert start(scratch, model, "B42", 100, 100, 100).exit_code == 3
    assert shop.orders["B42"].refunded == 100


@pytest.mark.parametrize(("typed", "status", "paid"), [("y\n", 0, 500), ("", 3, 0)])
def test_a_person_at_a_terminal_is_asked(scratch, shop, model, typed, status, paid):
    result = start(scratch, model, "B42", 500, typed=typed)
    assert 'refund calls pay_refund {"order_id": "B42", "amount": 500.0}' in result.stderr
    assert (result.exit_code, shop.orders["B42"].refunded) == (status, paid)
