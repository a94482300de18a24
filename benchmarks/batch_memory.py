"""Peak memory of `agentc batch` and `agentc serve`, at some number of runs and at ten times as many.

Run it from the project's root with `python -m benchmarks.batch_memory [rows] [replies]`, on Linux. The command is a
process of its own, and its model is a server on loopback.

rows:    many short rows. The first gets its reply last, so that every other row has to wait its turn.
replies: replies of 250 kB, in a batch and from each kind of server. Every other run fails in a hook.
"""

import asyncio
import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

START = "from agentc_commands.cli import start; start()"
WITHOUT_DATABASE = "import sys; sys.modules['dbos'] = None; "
TEXT = "The parcel came late and the box was wet. " * 5
HOOK = """from agentc_runtime import Capability
class Picky(Capability):
    async def after_run(self, ctx, result):
        if ctx.deps.fails:
            raise ValueError("No good.")
        return result
"""
PICKY = "model: openai-chat:stub\ndeps: {fails: boolean}\ncapabilities: [{python: 'picky:Picky'}]\n"


def reply(text: str) -> bytes:
    body = json.dumps({"choices": [{"message": {"role": "assistant", "content": text}, "finish_reason": "stop"}]})
    return f"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: {len(body)}\r\n\r\n{body}".encode()


class Model:
    def __init__(self, rows: int, text: str) -> None:
        self._reply = reply(text)
        self._left = rows
        self._all_were_asked = asyncio.Event()

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError):
            while head := await reader.readuntil(b"\r\n\r\n"):
                body = await reader.readexactly(int(re.findall(rb"(?i)content-length: (\d+)", head)[0]))
                self._left -= 1
                if not self._left:
                    self._all_were_asked.set()
                if b"Row 0." in body:
                    await self._all_were_asked.wait()
                writer.write(self._reply)
        writer.close()


def started(folder: Path, port: int, program: str, *arguments: str) -> subprocess.Popen[bytes]:
    environment = os.environ | {"OPENAI_BASE_URL": f"http://127.0.0.1:{port}/v1", "no_proxy": "127.0.0.1"}
    with (folder / "log").open("w") as log:
        command = [sys.executable, "-c", program, *arguments]
        return subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)


def peak_mib(process: subprocess.Popen[bytes]) -> float:
    return os.wait4(process.pid, 0)[2].ru_maxrss / 1024


def batch(folder: Path, port: int) -> float:
    with started(folder, port, START, "batch", "a", "in.csv", "-o", "out.csv") as process:
        peak = peak_mib(process)
    if "Rows in out.csv" not in (log := (folder / "log").read_text()):
        sys.exit(f"The batch failed. {log}")
    return peak


def serve(program: str, runs: int, folder: Path, port: int) -> float:
    def run(number: int) -> None:
        run_id = http.post("/runs", json={"prompt": TEXT, "deps": {"fails": bool(number % 2)}}).json()["id"]
        assert http.get(f"/runs/{run_id}?wait=60").json()["status"] == ("failed" if number % 2 else "completed")

    with started(folder, port, program, "serve", "--port", "0") as process:
        try:
            while not (url := re.search(r"at (http\S+)\n", log := (folder / "log").read_text())):
                assert process.poll() is None, log
                time.sleep(0.1)
            http = httpx.Client(base_url=f"{url[1]}/agents/a", timeout=90, trust_env=False)
            with http, ThreadPoolExecutor(8) as callers:
                list(callers.map(run, range(runs)))
        finally:
            process.terminate()
        return peak_mib(process)


async def peak_of(command: Callable[[Path, int], float], folder: Path, spec: str, model: Model) -> float:
    (folder / "specs").mkdir()
    (folder / "specs/a.yaml").write_text(spec)
    async with await asyncio.start_server(model.serve, "127.0.0.1", 0) as server:
        return await asyncio.to_thread(command, folder, server.sockets[0].getsockname()[1])


def many_rows() -> None:
    spec = "model: openai-chat:stub\nmodel_settings: {timeout: 3600}\n"
    for rows in (10_000, 100_000):
        with TemporaryDirectory() as name:
            folder = Path(name)
            with (folder / "in.csv").open("w") as file:
                file.write("id,prompt\n")
                file.writelines(f"{number},Row {number}. {TEXT}\n" for number in range(rows))
            peak = asyncio.run(peak_of(batch, folder, spec, Model(rows, TEXT)))
            sizes = {file: (folder / file).stat().st_size / 2**20 for file in ("out.csv", "out.csv.journal")}
        files = ", ".join(f"{file} {size:.0f} MiB" for file, size in sizes.items())
        print(f"{rows:,} rows: peak {peak:.1f} MiB, {files}", flush=True)


def large_replies() -> None:
    for runs in (100, 1_000):
        commands: dict[str, Callable[[Path, int], float]] = {
            "batch": batch,
            "serve, SQLite": partial(serve, START, runs),
            "serve, memory": partial(serve, WITHOUT_DATABASE + START, runs),
        }
        for title, command in commands.items():
            with TemporaryDirectory() as name:
                folder = Path(name)
                (folder / "picky.py").write_text(HOOK)
                (folder / "in.csv").write_text("prompt,fails\n" + "Hello,no\nHello,yes\n" * (runs // 2))
                peak = asyncio.run(peak_of(command, folder, PICKY, Model(runs, "word " * 50_000)))
            print(f"{title}, {runs:,} runs: peak {peak:.1f} MiB", flush=True)


if __name__ == "__main__":
    parts = {"rows": many_rows, "replies": large_replies}
    for part in sys.argv[1:] or parts:
        parts[part]()
