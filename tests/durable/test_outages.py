"""PostgreSQL goes away and comes back, and workers start at once or are suspended."""

import signal
import socket
from contextlib import ExitStack, suppress
from threading import Thread

import httpx
import pytest

from support.patience import eventually
from support.refund_world import SPEC, Worker, World, database_url, start_body, stored_steps

pytestmark = pytest.mark.slow


class Line:
    """A way to the database that can be cut."""

    def __init__(self, database):
        self._target, self._sockets, self.is_up = httpx.URL(database), [], True
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.database = str(self._target.copy_with(port=self._listener.getsockname()[1]))
        Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with suppress(OSError):
            while near := self._listener.accept()[0]:
                if not self.is_up:
                    near.close()
                    continue
                far = socket.create_connection((self._target.host, self._target.port))
                self._sockets += [near, far]
                for ends in ((near, far), (far, near)):
                    Thread(target=self._copy, args=ends, daemon=True).start()

    def _copy(self, source, sink):
        with suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)
            sink.shutdown(socket.SHUT_RDWR)

    def cut(self):
        self.is_up = False
        while self._sockets:
            with self._sockets.pop() as end, suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.cut()
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()


@pytest.fixture
def client(scratch):
    scratch.spec("refund", SPEC)
    with httpx.Client(timeout=30) as client:
        yield client


@pytest.fixture
def database(scratch):
    return database_url("postgres", scratch.root)


def health(client, worker):
    return client.get(worker.url.replace("agents/refund", "health")).status_code


def test_an_outage_is_refused_clearly_and_loses_no_run(scratch, client, database):
    with (
        World(lambda tag, what: 3 * (what == "look2")) as world,
        Line(database) as line,
        Worker(scratch.root, line.database, world, "--drain", "1") as worker,
    ):
        url = eventually(lambda: worker.url)
        run_id = client.post(f"{url}/runs", json=start_body("a")).json()["id"]
        eventually(lambda: len(stored_steps(database)) == 2)
        line.cut()
        assert client.get(f"{url}/runs/{run_id}").status_code == 503
        assert health(client, worker) == 503
        for path, body in (("runs", start_body("b")), (f"runs/{run_id}/cancel", None)):
            assert client.post(f"{url}/{path}", json=body).status_code == 503
        unkept = client.post(f"{url}/run", json=start_body("c")).json()
        assert (unkept["status"], "cannot be kept" in unkept["error"]["message"]) == ("failed", True)
        line.is_up = True
        eventually(lambda: health(client, worker) == 200)
        eventually(lambda: client.get(f"{url}/runs/{run_id}").json()["status"] == "paused")
        assert (world.seen("a"), world.seen("b")) == (["look1", "look2", "request1", "request2"], [])
        client.post(f"{url}/runs", json=start_body("d"))
        eventually(lambda: "look2" in world.seen("d"))
        line.cut()
        assert client.get(f"{url}/runs/{run_id}").status_code == 503
        worker.process.send_signal(signal.SIGTERM)
        line.is_up = True
        assert worker.process.wait(90) == 0, worker.log


def test_workers_that_start_at_once_share_an_empty_database(scratch, client, database):
    scratch.agentc("build")
    with World() as world, ExitStack() as stack:
        workers = [stack.enter_context(Worker(scratch.root, database, world)) for _ in range(3)]
        first, _, last = [eventually(lambda worker=worker: worker.url) for worker in workers]
        run_id = client.post(f"{first}/runs", json=start_body("a")).json()["id"]
        assert client.get(f"{last}/runs/{run_id}?wait=25").json()["status"] == "paused"


def test_a_suspended_worker_keeps_its_runs_and_repeats_nothing(scratch, client, database):
    with World(lambda tag, what: 2 * (what == "look2")) as world, Worker(scratch.root, database, world) as first:
        run_id = client.post(f"{eventually(lambda: first.url)}/runs", json=start_body("a")).json()["id"]
        eventually(lambda: "look2" in world.seen("a"))
        first.process.send_signal(signal.SIGSTOP)
        with Worker(scratch.root, database, world) as second:
            url = f"{eventually(lambda: second.url)}/runs/{run_id}"
            assert client.get(f"{url}?wait=5").json()["status"] == "running"
            first.process.send_signal(signal.SIGCONT)
            assert client.get(f"{url}?wait=25").json()["status"] == "paused"
    assert world.seen("a") == ["look1", "look2", "request1", "request2"]
