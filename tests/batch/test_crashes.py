"""Real processes, ended in the middle of their work."""

import json
import os
import random
import signal
import subprocess
import threading
import time
from collections import Counter

import pytest

from support.model_server import Reply, chat_reply, tool_call
from support.project import AGENTC

pytestmark = pytest.mark.skipif(os.name != "posix", reason="signals differ")

SPEC = """
tools:
  look:
    description: Look.
    params: {key: string}
    returns: string
    http: {url: "URL/look/{{ args.key }}"}
"""
STEPS = 5
"""Of a row: three requests, and a tool call between each two."""


def looking_twice(request):
    if request.method == "GET":
        return Reply('"Found"')
    messages = request.json["messages"]
    prompt, turn = messages[0]["content"], len(messages) // 2
    calls = [tool_call("look", {"key": f"{prompt}-{turn}"}, id=f"call{turn}")] if turn < 2 else []
    return chat_reply(None if calls else f"Done {prompt}", tool_calls=calls)


def start(project, concurrency, output="out.jsonl"):
    command = [*AGENTC, "batch", "a", "in.jsonl"]
    options = ["-o", output, "--concurrency", str(concurrency)]
    return subprocess.Popen([*command, *options], cwd=project.root, stderr=subprocess.PIPE, text=True)


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 4))])
def test_kills_at_random_repeat_only_what_was_in_flight(project, server, seed):
    chance, rows, concurrency, kills = random.Random(seed), 120, 3, 5
    project.spec(SPEC.replace("URL", server.url))
    project.jsonl(*map(str, range(rows)))
    server.answer = looking_twice

    def repeats():
        return len(server.requests) - len(Counter((each.path, each.body) for each in server.requests))

    for ending in chance.sample([signal.SIGINT, *[signal.SIGKILL] * (kills - 1)], kills):
        before = repeats()
        with start(project, concurrency) as process:
            assert server.wait_for_requests(len(server.requests) + chance.randint(4, 80), timeout=60)
            time.sleep(chance.random() / 200)
            process.send_signal(ending)
            errors = process.communicate()[1]
        if ending == signal.SIGINT:
            assert (process.returncode, errors) == (130, "Interrupted. The same command carries on from here.\n")
        assert server.wait_until_disconnected()
        assert repeats() - before <= concurrency
    result = project.batch()
    assert project.results("output") == [f"Done {n}" for n in range(rows)]
    assert len(server.requests) - repeats() == rows * STEPS and repeats() <= kills * concurrency
    assert f"Requests: {rows * 3}, tool calls: {rows * 2}," in result.stdout


def test_a_second_command_is_refused_and_a_kill_loses_no_waiting_row_or_step(project, server):
    project.spec(SPEC.replace("URL", server.url))
    project.jsonl(*map(str, range(10)))
    stuck, released = threading.Semaphore(0), threading.Event()

    def answer(request):
        messages = json.loads(request.body or "{}").get("messages", [])
        if len(messages) == 5 and messages[0]["content"] in ("0", "9"):
            stuck.release()
            released.wait(60)
        return looking_twice(request)

    server.answer = answer
    with start(project, 2) as process:
        try:
            assert stuck.acquire(timeout=60) and stuck.acquire(timeout=60)
            assert "Another command is at work" in project.batch().stderr
        finally:
            process.kill()
            released.set()
    assert project.batch().exit_code == 0
    assert len(server.requests) == 10 * STEPS + 2
    assert project.results("output") == [f"Done {n}" for n in range(10)]


def test_a_killed_batch_still_ends_in_a_whole_workbook(project, server):
    project.jsonl(*(prompts := [f"row {number}" for number in range(60)]))
    with start(project, 1, "out.xlsx") as process:
        assert server.wait_for_requests(5, timeout=60)
        process.kill()
    assert project.batch(output="out.xlsx").exit_code == 0
    assert [row[1] for row in project.cells("out.xlsx")[1:]] == prompts
    assert len(server.requests) <= len(prompts) + 1
