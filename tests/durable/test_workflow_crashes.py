"""Workers are killed inside workflows, and no stored step runs again."""

import json
import os
import random
import subprocess
import time
from contextlib import ExitStack

import httpx
import pytest

from support.model_server import Reply, chat_reply
from support.patience import eventually
from support.project import AGENTC
from support.refund_world import Worker, World, database_url, stored_steps

RUNS = int(os.environ.get("AGENTC_TEST_WORKFLOWS", "20"))
SPEC = """
deps:
  shop_url: {type: url, env: SHOP_URL}
agents:
  writer: {instructions: Repeat it.}
tools:
  look:
    description: Look it up.
    params: {tag: string, what: string}
    returns: string
    http: &post
      method: POST
      url: "{{ deps.shop_url }}/shop"
      json: {tag: "{{ args.tag }}", what: "{{ args.what }}"}
  pay:
    description: Pay.
    params: {tag: string, what: string}
    returns: string
    approval: APPROVAL
    http: *post
steps:
  - repeat: 2
    steps:
      - {id: draft, agent: writer, thread: drafts, prompt: "{{ prompt }} draft{{ loop.index }}"}
  - id: looked
    for_each: "['a', 'missing', 'b']"
    concurrency: 2
    on_error: skip
    steps:
      - {id: found, tool: look, args: {tag: "{{ prompt }}", what: "{{ item }}"}}
  - parallel:
      - {id: left, tool: pay, args: {tag: "{{ prompt }}", what: left}}
      - {id: right, tool: pay, args: {tag: "{{ prompt }}", what: right}}
  - if: "'1' in prompt"
    then: [{id: last, tool: look, args: {tag: "{{ prompt }}", what: one}}]
    else: [{id: last, tool: look, args: {tag: "{{ prompt }}", what: other}}]
  - return: "{{ steps.draft }} {{ steps.looked | join(' ') }} {{ steps.left }} {{ steps.right }} {{ steps.last }}"
"""
STEPS = 8


def output_of(tag):
    return f"{tag} draft2 a b left right {'one' if '1' in tag else 'other'}"


class Shop(World):
    """Both the model and the shop say back what they are told."""

    def _answer(self, request):
        if request.path == "/shop":
            tag, what = request.json["tag"], request.json["what"]
            reply = Reply({"error": "There is none."}, status=404) if what == "missing" else Reply(json.dumps(what))
        else:
            tag, what = request.json["messages"][-1]["content"].split()
            reply = chat_reply(f"{tag} {what}")
        self.hits.append((tag, what, request.headers.get("idempotency-key"), time.time()))
        reply.delay = self.delay(tag, what)
        return reply


@pytest.mark.parametrize(("kind", "workers"), [("sqlite", 1), pytest.param("postgres", 2, marks=pytest.mark.slow)])
def test_workflows_finish_under_random_kills_and_no_stored_step_runs_twice(scratch, kind, workers):
    scratch.spec("refund", SPEC.replace("APPROVAL", "true"))
    assert scratch.build() == []
    chance, delays, database = random.Random(8), random.Random(9), database_url(kind, scratch.root)
    # The first request hangs and the first kill takes every worker, so at least one step is cut short.
    waits, victims = iter([300]), iter([workers])
    with Shop(lambda tag, what: next(waits, delays.uniform(0, 0.3))) as world, ExitStack() as stack:
        client = stack.enter_context(httpx.Client(timeout=60))

        def new_worker():
            return stack.enter_context(Worker(scratch.root, database, world, "--concurrency", "25"))

        alive = [new_worker() for _ in range(workers)]
        kills = sorted(chance.sample(range(10, RUNS * STEPS * 2 // 3), 2 + RUNS // 50))
        tags, outputs = {}, {}
        eventually(lambda: all(worker.url for worker in alive))

        def ask(method, path, body=None):
            if kills and len(world.hits) >= kills[0]:
                eventually(lambda: all(worker.url for worker in alive))
                del kills[0]
                for worker in chance.sample(alive, next(victims, 1)):
                    alive.remove(worker)
                    worker.kill()
                alive.extend(new_worker() for _ in range(workers - len(alive)))
            url = chance.choice(eventually(lambda: [worker.url for worker in alive if worker.url]))
            reply = client.request(method, url + path, json=body)
            assert reply.is_success, reply.text
            return reply.json()

        for number in range(RUNS):
            tags[ask("POST", "/runs", {"prompt": f"run{number}"})["id"]] = f"run{number}"

        def all_have_ended():
            for run_id in [run_id for run_id in tags if run_id not in outputs][:40]:
                run = ask("GET", f"/runs/{run_id}")
                if run["status"] == "paused":
                    assert [call["args"]["what"] for call in run["pending"]] == ["left", "right"]
                    decisions = {call["tool_call_id"]: "approve" for call in run["pending"]}
                    ask("POST", f"/runs/{run_id}/decisions", {"decisions": decisions})
                elif run["status"] not in ("queued", "running"):
                    outputs[run_id] = run.get("output") or run
            return len(outputs) == RUNS

        eventually(all_have_ended, 900)

    assert (outputs, kills) == ({run_id: output_of(tag) for run_id, tag in tags.items()}, [])
    steps = [step for step in stored_steps(database) if not step[1].endswith(":aside")]
    assert len({(run_id, name) for run_id, name, _ in steps}) == len(steps) == RUNS * STEPS
    stored_at = {}
    for run_id, name, at in sorted(steps, key=lambda step: step[2]):
        _, _, what, key = name.split(":")[:4]
        draft = "draft2" if (tags[run_id], "draft1") in stored_at else "draft1"
        stored_at[tags[run_id], draft if what == "request" else key] = at
    assert [hit for hit in world.hits if hit[3] > stored_at[hit[0], hit[2] or hit[1]] + 0.001] == []
    assert len({hit[:3] for hit in world.hits}) == RUNS * STEPS, "a repeated call has the same key"
    assert len(world.hits) > RUNS * STEPS, "some kill cut a step short"


TIMED = SPEC.replace("APPROVAL", "false").replace(
    "  - parallel:",
    """  - {id: slow, agent: writer, prompt: "{{ prompt }} slow", timeout: 2, on_error: skip}\n  - parallel:""",
)


@pytest.mark.parametrize(
    ("old", "new", "goes_on"),
    [("Repeat it.", "Say it again.", True), ("id: found", "id: seen", False)],
)
def test_a_killed_batch_keeps_what_was_done_and_what_timed_out(scratch, old, new, goes_on):
    scratch.spec("refund", TIMED)
    scratch.write("in.jsonl", '{"prompt": "row"}\n')
    command = [*AGENTC, "batch", "refund", "in.jsonl", "-o", "out.jsonl"]
    with Shop(lambda tag, what: 3600 * (what in ("slow", "other"))) as world:
        options = {"cwd": scratch.root, "env": os.environ | world.environment}
        with subprocess.Popen(command, **options) as process:
            eventually(lambda: "other" in world.seen("row") or process.poll() is not None)
            process.kill()
        before, world.delay = world.seen("row"), lambda tag, what: 0
        scratch.spec("refund", TIMED.replace(old, new))
        done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert world.seen("row") == sorted(before + ["other"] * goes_on), done.stderr
    assert (output_of("row") if goes_on else "no longer fit") in (scratch.root / "out.jsonl").read_text()
