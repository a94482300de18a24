"""Whether runs survive a faulty model and killed workers, on PostgreSQL with two workers.

Run it from the project's root with `python -m benchmarks.load [RUNS]`. AGENTC_TEST_POSTGRES names a server on which it
may create a database, as after `source .ci/programs`. It fails if a run is lost, if the list disagrees with a run, or
if the gated tool ran for a run before or without an approval.
"""

import os
import random
import sys
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from support.model_server import Reply, error_reply
from support.patience import eventually
from support.project import Scratch
from support.refund_world import SPEC, Worker, World, database_url, start_body

FAULT_RATE, DENIAL_RATE = 0.1, 0.2
OPEN_AT_ONCE = 100
PATIENCE = 300


class FaultyWorld(World):
    def __init__(self):
        chance = self._chance = random.Random(1)
        super().__init__(lambda tag, what: chance.uniform(0, 0.1))
        self.faults = 0

    def _answer(self, request):
        self.requests.clear()  # Only the hits are needed.
        if request.path in ("/look", "/pay") or self._chance.random() >= FAULT_RATE:
            return super()._answer(request)
        self.faults += 1
        faults = [error_reply(429), error_reply(500), error_reply(503), Reply(reset=True), Reply("{}{}", cut_after=1)]
        return self._chance.choice(faults)


class Load:
    def __init__(self, runs, new_worker, http):
        self.runs, self.new_worker, self.http = runs, new_worker, http
        self.chance = random.Random(2)
        self.workers = [new_worker(), new_worker()]
        self.tags, self.approved, self.denied, self.ended = {}, {}, set(), {}
        self.kills = 0

    def ask(self, method, path, **more):
        url = self.chance.choice(eventually(lambda: [worker.url for worker in self.workers if worker.url]))
        return self.http.request(method, url.removesuffix("/agents/refund") + path, **more).raise_for_status().json()

    def listed(self, **filters):
        cursor = ""
        while cursor is not None:
            page = self.ask("GET", "/runs", params={**filters, "limit": 500, "cursor": cursor})
            yield from page["runs"]
            cursor = page["next"]

    def drive(self):
        """Pauses are found through the list alone, so one that it misses is never decided."""
        planned = max(4, self.runs // 250)
        progress_at = time.monotonic()
        while len(self.ended) < self.runs and time.monotonic() < progress_at + PATIENCE:
            while len(self.tags) < min(self.runs, len(self.ended) + OPEN_AT_ONCE):
                tag = f"run{len(self.tags)}"
                self.tags[self.ask("POST", "/agents/refund/runs", json=start_body(tag))["id"]] = tag
            for run in [*self.listed(status="paused")]:
                self.decide(run["id"])
            is_due = self.kills < planned and len(self.ended) >= self.runs * (self.kills + 0.5) / (planned + 1)
            if is_due and all(worker.url for worker in self.workers):
                self.workers.pop(self.chance.randrange(2)).kill()
                self.workers.append(self.new_worker())
                self.kills += 1
            still_open = {run["id"] for status in ("queued", "running", "paused") for run in self.listed(status=status)}
            for run_id in self.tags.keys() - self.ended.keys() - still_open:
                run = self.ask("GET", f"/agents/refund/runs/{run_id}")
                if run["status"] in ("completed", "failed"):
                    self.ended[run_id], progress_at = run | {"history": None}, time.monotonic()
            time.sleep(0.2)

    def decide(self, run_id):
        if denies := self.chance.random() < DENIAL_RATE:
            self.denied.add(self.tags[run_id])
        else:
            self.approved[self.tags[run_id]] = time.time()
        decisions = {"call_pay": "deny" if denies else "approve"}
        self.ask("POST", f"/agents/refund/runs/{run_id}/decisions", json={"decisions": decisions})

    def problems(self, world):
        payments = [(tag, key, at) for tag, what, key, at in world.hits if what == "pay"]
        keys = Counter(tag for tag, _ in {payment[:2] for payment in payments})
        listed = {run["id"]: run["status"] for run in self.listed()}
        ended = {self.tags[run_id]: run for run_id, run in self.ended.items()}
        decided = self.approved.keys() | self.denied
        return {
            "lost": self.runs - len(ended),
            "listed wrongly": len(listed.items() ^ {(run["id"], run["status"]) for run in ended.values()}),
            "with a wrong output": sum(
                run.get("output", f"Done: {tag}") != f"Done: {tag}" for tag, run in ended.items()
            ),
            "failed, and not for the model": sum(
                not run["error"]["type"].startswith("Model") for run in ended.values() if "error" in run
            ),
            "paid without an approval": sum(at < self.approved.get(tag, float("inf")) for tag, _, at in payments),
            "approved and not paid": len(self.approved.keys() - keys.keys()),
            "paid under two keys": sum(count > 1 for count in keys.values()),
            "with decisions recorded wrongly": sum(
                len(run["decisions"]) != (tag in decided) for tag, run in ended.items()
            ),
        }


def main(runs):
    if not os.environ.get("AGENTC_TEST_POSTGRES"):
        sys.exit("Set AGENTC_TEST_POSTGRES to the address of a PostgreSQL server, or run: source .ci/programs")
    os.environ.pop("AGENTC_TOKEN", None)
    os.environ.pop("OPENAI_API_KEY", None)
    with TemporaryDirectory() as folder, FaultyWorld() as world, ExitStack() as stack:
        project, database = Scratch(Path(folder)), database_url("postgres", None)
        project.spec("refund", SPEC)
        assert project.build() == []
        load = Load(
            runs,
            lambda: stack.enter_context(Worker(project.root, database, world, "--concurrency", "25")),
            stack.enter_context(httpx.Client(timeout=60, trust_env=False)),
        )
        began = time.monotonic()
        load.drive()
        problems = load.problems(world)
        endings = Counter(run.get("error", {}).get("type", "completed") for run in load.ended.values())
        repeated = len(world.hits) - len({hit[:3] for hit in world.hits})
        print(f"{runs} runs in {time.monotonic() - began:.0f} s: {dict(endings)}")
        print(f"{world.faults} model faults, {load.kills} killed workers, {repeated} steps repeated after a kill")
        print(f"{len(load.approved)} approved, {len(load.denied)} denied")
        for what, count in problems.items():
            print(f"{count} {what}")
    sys.exit(any(problems.values()))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10_000)
