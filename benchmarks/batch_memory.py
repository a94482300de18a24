"""Peak memory of `agentc batch` at 10,000 and at 100,000 rows.

Run it from the project's root with `python -m benchmarks.batch_memory`, on Linux. The command is a process of its own,
and its model is a server on loopback. The first row gets its reply last, so that every other row has to wait its turn.
"""

import asyncio
import json
import os
import re
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

AGENTC = [sys.executable, "-c", "from agentc_compiler.cli import main; main()"]
TEXT = "The parcel came late and the box was wet. " * 5
BODY = json.dumps({"choices": [{"message": {"role": "assistant", "content": TEXT}, "finish_reason": "stop"}]})
REPLY = f"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: {len(BODY)}\r\n\r\n{BODY}".encode()


class Model:
    def __init__(self, rows: int) -> None:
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
                writer.write(REPLY)
        writer.close()


def peak_kib(folder: Path, port: int) -> int:
    environment = os.environ | {"OPENAI_BASE_URL": f"http://127.0.0.1:{port}/v1", "no_proxy": "127.0.0.1"}
    with subprocess.Popen([*AGENTC, "batch", "a", "in.csv", "-o", "out.csv"], cwd=folder, env=environment) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("The batch failed.")
    return usage.ru_maxrss


async def measure(rows: int) -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "specs").mkdir()
        (folder / "specs/a.yaml").write_text("model: openai-chat:stub\nmodel_settings: {timeout: 3600}\n")
        with (folder / "in.csv").open("w") as file:
            file.write("id,prompt\n")
            file.writelines(f"{number},Row {number}. {TEXT}\n" for number in range(rows))
        async with await asyncio.start_server(Model(rows).serve, "127.0.0.1", 0) as server:
            start = time.monotonic()
            peak = await asyncio.to_thread(peak_kib, folder, server.sockets[0].getsockname()[1])
        sizes = {file: (folder / file).stat().st_size / 2**20 for file in ("out.csv", "out.csv.journal")}
        files = ", ".join(f"{file} {size:.0f} MiB" for file, size in sizes.items())
        print(f"{rows:,} rows: peak {peak / 1024:.1f} MiB, {time.monotonic() - start:.0f} s, {files}", flush=True)


if __name__ == "__main__":
    for count in (10_000, 100_000):
        asyncio.run(measure(count))
