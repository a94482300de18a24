"""A failure reads the same, and means the same, whichever command or server has started the run."""

import asyncio
import json

import httpx
import pytest

from agentc_runtime.serving import create_app
from playground.conftest import started
from support.model_server import ModelServer, error_reply
from support.playground_runs import PlaygroundRun

SPEC = """
capabilities:
  - python: hooks:Hook
input_checks:
  - assert: prompt != "refused"
    message: Not that one.
tests:
  it: {{prompt: {prompt}, expect: [output == "Hi"]}}
"""
HOOKS = """
import asyncio, sys
from agentc_runtime import Capability

class Hook(Capability):
    async def before_model_request(self, ctx, call):
        prompt = call.messages[-1].parts[-1].content
        if prompt == "exit":
            sys.exit("Gone.")
        if prompt == "cancel":
            raise asyncio.CancelledError("Gone.")
        return call
"""
# By prompt: the status of the model's host, words of the message, and the type that a server reports.
CASES = {
    "refused": (400, "Not that one.", "InputRefused"),
    "setup": (401, "401", "ModelHTTPError"),
    "unanswered": (400, "400", "ModelHTTPError"),
    "exit": (400, "SystemExit: Gone.", "SystemExit"),
    "cancel": (400, "CancelledError: Gone.", "CancelledError"),
}


@pytest.fixture(params=CASES)
def prompt(request, scratch, monkeypatch):
    scratch.write("hooks.py", HOOKS)
    scratch.spec("a", SPEC.format(prompt=request.param))
    with ModelServer(default=error_reply(CASES[request.param][0])) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.base_url)
        yield request.param


@pytest.fixture
def message(scratch, prompt):
    """That of `agentc run`."""
    result = scratch.agentc("run", "a", prompt, "--json")
    message = json.loads(result.stdout)["error"]["message"]
    assert result.exit_code == 1 and CASES[prompt][1] in message
    return message


def test_a_chat_a_test_and_a_batch(scratch, prompt, message):
    assert f"Error: {message}" in scratch.agentc("chat", "a", input=prompt).stderr
    assert message in scratch.agentc("test", "--live").stdout

    scratch.write("in.jsonl", json.dumps({"prompt": prompt}))
    batch = scratch.agentc("batch", "a", "in.jsonl", "-o", "out.jsonl")
    if prompt == "setup":  # Every other row would fail too.
        assert batch.exit_code == 1 and message in batch.stderr
    else:
        assert json.loads((scratch.root / "out.jsonl").read_text())["error"] == message


def test_a_server_whether_it_waits_streams_or_works_in_the_background(scratch, prompt, message, caplog):
    app = create_app([scratch.load("generated.a").agent])

    async def ask():
        async with app, httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://localhost") as client:
            waited, streamed, queued = [
                await client.post(f"/agents/a/{route}", json={"prompt": prompt}) for route in ("run", "stream", "runs")
            ]
            fetched = await client.get(f"/agents/a/runs/{queued.json()['id']}?wait=60")
        return waited.json(), json.loads(streamed.text.rpartition("data: ")[2]), fetched.json()

    is_private = prompt in ("exit", "cancel")  # What the user's Python raises is kept from callers.
    error = {
        "type": CASES[prompt][2],
        "message": "The server's log says why this run failed." if is_private else message,
    }
    assert [run["error"] for run in asyncio.run(ask())] == [error] * 3
    assert caplog.text.count(message) == (3 if is_private else 0)


@pytest.mark.slow
@pytest.mark.parametrize("prompt", ["setup", "exit"], indirect=True)
def test_the_playground(scratch, prompt, message):
    with started(scratch.root) as playground:
        events = PlaygroundRun(playground.client, "specs/a.yaml").start(prompt=prompt)
    assert events[-1]["message"] == message
