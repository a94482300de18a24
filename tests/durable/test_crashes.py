"""Workers are killed, and their runs go on."""

import random
import signal
from collections import Counter
from contextlib import ExitStack
from itertools import count

import httpx
import pytest

from support.patience import eventually
from support.refund_world import SPEC, TOKEN, Worker, World, database_url, start_body, stored_steps

STEPS = ["look1", "look2", "pay", "request1", "request2", "request3"]
RUNS = 200


@pytest.fixture
def client(scratch):
    scratch.spec("refund", SPEC)
    with httpx.Client(timeout=60) as client:
        yield client


def approval(run):
    return {"decisions": {call["tool_call_id"]: "approve" for call in run["pending"]}}


def settled(client, worker, run_id):
    return client.get(f"{eventually(lambda: worker.url)}/runs/{run_id}?wait=50").json()


@pytest.mark.parametrize(("kind", "workers"), [("sqlite", 1), pytest.param("postgres", 2, marks=pytest.mark.slow)])
def test_200_runs_finish_under_random_kills_and_no_checkpointed_step_runs_twice(scratch, client, kind, workers):
    chance, database = random.Random(8), database_url(kind, scratch.root)
    delays = random.Random(9)
    with World(lambda tag, what: delays.uniform(0, 0.3)) as world, ExitStack() as stack:

        def new_worker():
            return stack.enter_context(Worker(scratch.root, database, world, "--concurrency", "25"))

        alive = [new_worker() for _ in range(workers)]
        kills = sorted(chance.sample(range(20, RUNS * len(STEPS) - 100), 2 + 2 * workers))
        tags, outputs, attempts = {}, {}, count()

        def ask(method, path, body=None):
            if kills and len(world.hits) >= kills[0] and all(worker.url for worker in alive):
                del kills[0]
                alive.pop(chance.randrange(workers)).kill()
                alive.append(new_worker())
            url = chance.choice(eventually(lambda: [worker.url for worker in alive if worker.url]))
            reply = client.request(method, url + path, json=body)
            assert reply.is_success, reply.text
            return reply.json()

        while len(tags) < RUNS:
            tag = f"run{next(attempts)}"
            tags[ask("POST", "/runs", start_body(tag))["id"]] = tag

        def all_have_ended():
            for run_id in sorted(tags.keys() - outputs.keys(), key=lambda id: int(tags[id][3:]))[:40]:
                run = ask("GET", f"/runs/{run_id}")
                if run["status"] == "paused":
                    ask("POST", f"/runs/{run_id}/decisions", approval(run))
                elif run["status"] not in ("queued", "running"):
                    outputs[run_id] = run.get("output") or run
            return len(outputs) == RUNS

        eventually(all_have_ended, 900)

    assert (outputs, kills) == ({run_id: f"Done: {tag}" for run_id, tag in tags.items()}, [])
    steps = stored_steps(database)
    assert len({(run_id, name) for run_id, name, _ in steps}) == len(steps) == RUNS * len(STEPS)
    stored_at = {(tags[run_id], _what(name)): at for run_id, name, at in steps}
    assert [hit for hit in world.hits if hit[3] > stored_at[hit[0], hit[2] or hit[1]] + 0.001] == []
    assert len({hit[:3] for hit in world.hits}) == RUNS * len(STEPS), "a repeated call has the same key"
    assert len(world.hits) > RUNS * len(STEPS), "some kill cut a step short"


def _what(step_name):
    _, number, kind, key = step_name.split(":")[:4]
    return f"request{number}" if kind == "request" else key


@pytest.mark.slow
def test_a_dead_workers_runs_are_taken_over_and_a_living_ones_are_not(scratch, client):
    database = database_url("postgres", scratch.root)
    with World(lambda tag, what: 3600 * (what == "look2")) as world, Worker(scratch.root, database, world) as first:
        run_id = client.post(f"{eventually(lambda: first.url)}/runs", json=start_body("a")).json()["id"]
        eventually(lambda: "look2" in world.seen("a") and len(stored_steps(database)) == 2)
        world.delay = lambda tag, what: 0
        with Worker(scratch.root, database, world) as second:
            url = eventually(lambda: second.url)
            assert client.get(f"{url}/runs/{run_id}?wait=5").json()["status"] == "running"
            first.kill()
            assert settled(client, second, run_id)["status"] == "paused"
    assert world.seen("a") == ["look1", "look2", "look2", "request1", "request2"]


@pytest.mark.parametrize(
    ("old", "new", "status", "seen"),
    [
        ("Help {{", "Serve {{", "paused", ["look1", "look2", "look2", "request1", "request2"]),
        ("  look:", "  find:", "failed", ["look1", "look2", "request1"]),
    ],
)
def test_a_spec_changes_under_a_run_in_flight(scratch, client, old, new, status, seen):
    database = database_url("sqlite", scratch.root)
    with World(lambda tag, what: 3600 * (what == "look2")) as world:
        with Worker(scratch.root, database, world) as worker:
            run_id = client.post(f"{eventually(lambda: worker.url)}/runs", json=start_body("a")).json()["id"]
            eventually(lambda: "look2" in world.seen("a") and len(stored_steps(database)) == 2)
        world.delay = lambda tag, what: 0
        scratch.spec("refund", SPEC.replace(old, new))
        with Worker(scratch.root, database, world) as worker:
            run = settled(client, worker, run_id)
    assert (run["status"], world.seen("a")) == (status, seen)
    assert "its agent has changed" in run["error"]["message"] if status == "failed" else "Serve" in str(world.requests)


def test_a_shutdown_leaves_what_it_cannot_finish_to_the_next_worker(scratch, client):
    database = database_url("sqlite", scratch.root)
    with World(lambda tag, what: {"slow": 3600, "quick": 1}[tag] * (what == "request2")) as world:
        with Worker(scratch.root, database, world, "--drain", "4") as worker:
            url = eventually(lambda: worker.url)
            ids = [client.post(f"{url}/runs", json=start_body(tag)).json()["id"] for tag in ("slow", "quick")]
            eventually(lambda: all("request2" in world.seen(tag) for tag in ("slow", "quick")))
            worker.process.send_signal(signal.SIGTERM)
            assert (worker.process.wait(60), worker.log.count("\n")) == (0, 1), worker.log
        world.delay = lambda tag, what: 0
        with Worker(scratch.root, database, world) as worker:
            for run_id in ids:
                decisions = approval(settled(client, worker, run_id))
                client.post(f"{worker.url}/runs/{run_id}/decisions", json=decisions)
                assert settled(client, worker, run_id)["status"] == "completed"
            with Worker(scratch.root, database, world) as other:
                assert (other.process.wait(60), "Several workers need PostgreSQL" in other.log) == (1, True)
    assert [Counter(world.seen(tag)) - Counter(STEPS) for tag in ("slow", "quick")] == [{"request2": 1}, {}]
    assert not [file for file in scratch.root.glob("runs.sqlite*") if TOKEN.encode() in file.read_bytes()]
