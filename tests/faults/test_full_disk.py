"""A limit on the size of a process's files stands in for a full disk."""

import json
import re
import subprocess
import sys
import threading
from contextlib import contextmanager

import httpx
import pytest

from support.faulty import answer, calls
from support.model_server import Reply, chat_reply
from support.patience import eventually
from support.project import AGENTC

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits another process")

BATCH = ("batch", "a", "in.jsonl", "-o", "out.jsonl")


@contextmanager
def started(scratch, *arguments):
    command = [*AGENTC, *arguments]
    with subprocess.Popen(command, cwd=scratch.root, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def limit_files(process, size):
    import resource

    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


def holding(server, is_held, reply):
    gate = threading.Event()
    server.answer = lambda request: gate.wait(60) and reply if is_held(request) else answer(request)
    return gate


@pytest.mark.parametrize(("size", "error"), [(100, None), (50_000, "no room for its result")])
def test_a_batch_stops_clearly_and_repeats_no_call(scratch, server, size, error):
    gate = holding(server, lambda request: request.path == "/send", Reply({"receipt": "x" * size}))
    scratch.write("in.jsonl", '{"prompt": "send"}\n' * 3)
    with started(scratch, *BATCH) as process:
        eventually(lambda: calls(server, "/send") == 3)
        limit_files(process, 20_000)
        gate.set()
        message = process.communicate(timeout=60)[1]
    assert (process.returncode, "Is the disk full?" in message, "Traceback" in message) == (1, True, False)
    scratch.agentc(*BATCH)
    rows = [json.loads(line) for line in (scratch.root / "out.jsonl").read_text().splitlines()]
    assert [error in row["error"] if error else row["output"] == "Done." for row in rows] == [True] * 3
    assert (calls(server, "/send"), (scratch.root / "out.jsonl.journal.spare").exists()) == (3, False)


def test_a_pause_file_of_a_batch_appears_only_once_its_row_is_done(scratch, server):
    scratch.write("in.jsonl", '{"prompt": "pay"}\n')
    assert scratch.agentc(*BATCH).exit_code == 3
    [file] = (scratch.root / "out.jsonl.paused").iterdir()
    draft = file.rename(f"{file}.draft")  # As a crash just after the row's result leaves it.
    assert "has not finished" in scratch.agentc("resume", str(draft), "--approve").stderr
    scratch.agentc(*BATCH)
    assert scratch.agentc("resume", str(file), "--approve").exit_code == 0
    scratch.agentc(*BATCH)
    assert ([*file.parent.iterdir()], calls(server, "/pay")) == ([], 1)


@pytest.mark.parametrize("unstored", ["step", "ending"])
def test_a_served_run_goes_on_once_there_is_room(scratch, server, unstored):
    # The ending holds the whole history, so there can be room for the last step and none for it.
    held, room = ("/send", 0) if unstored == "step" else ("completions", 150_000)
    gate = holding(
        server,
        lambda request: request.path.endswith(held) and calls(server, "/send"),
        Reply({}) if unstored == "step" else chat_reply("Done."),
    )
    with started(scratch, "serve", "--port", "0") as process:
        url = re.search(r"http\S+", process.stderr.readline())[0]
        with httpx.Client(base_url=url, timeout=60) as http:
            run_id = http.post("/agents/a/runs", json={"prompt": "send" + " " * 400_000}).json()["id"]
            server.wait_for_requests(2 if unstored == "step" else 3, 60)
            limit_files(process, (scratch.root / "agentc-runs.sqlite-wal").stat().st_size + room)
            gate.set()
            assert "Is the disk full?" in process.stderr.readline()
            assert http.get("/health").status_code == 503
            assert http.post("/agents/a/runs", json={"prompt": " " * 400_000}).status_code == 503
            assert http.get(f"/agents/a/runs/{run_id}").json()["status"] == "running"
            limit_files(process, -1)
            assert http.get(f"/agents/a/runs/{run_id}?wait=50").json()["output"] == "Done."
            eventually(lambda: http.get("/health").status_code == 200)
        process.terminate()
        assert "Traceback" not in process.communicate(timeout=60)[1]
    assert len(server.requests) == 3
