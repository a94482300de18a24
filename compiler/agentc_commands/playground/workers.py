"""Starting, asking and ending the processes in which generated code and the user's Python run."""

import asyncio
import json
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import AsyncGenerator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

_LONGEST_LINE = 2**28
_SECONDS_TO_END = 3


class Worker:
    def __init__(self, process: Process) -> None:
        assert process.stdin and process.stdout
        self._process, self._requests, self._replies = process, process.stdin, process.stdout
        self._turn = asyncio.Lock()

    @property
    def alive(self) -> bool:
        return self._process.returncode is None and not self._requests.is_closing()

    async def ask(self, action: str, arguments: Mapping[str, object]) -> AsyncGenerator[dict[str, Any]]:
        """The replies as they come. If the asker leaves before the last, the worker is stopped."""
        async with self._turn:
            answered = False
            try:
                if self.alive:
                    self._requests.write(json.dumps({"do": action, **arguments}).encode() + b"\n")
                while not answered:
                    line = await self._replies.readline()
                    reply = json.loads(line) if line.endswith(b"\n") else self._last_words()
                    answered = reply.pop("last", False)
                    yield reply
            finally:
                if not answered:
                    self.stop()

    async def answer(self, action: str, arguments: Mapping[str, object]) -> dict[str, Any]:
        return [reply async for reply in self.ask(action, arguments)][-1]

    def stop(self) -> None:
        """A worker ends when its input does, so it also ends if the server is killed."""
        self._requests.close()
        asyncio.get_running_loop().call_later(_SECONDS_TO_END, self._kill)

    async def ended(self) -> None:
        await self._process.wait()

    def _kill(self) -> None:
        with suppress(ProcessLookupError):
            self._process.kill()

    def _last_words(self) -> dict[str, Any]:
        self.stop()
        return {"kind": "error", "message": "The agent's process ended before it had answered.", "last": True}


class Workers:
    """One is always started ahead, since importing the compiler takes a while."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._spare: asyncio.Task[Worker] | None = None
        self._started: dict[Worker, asyncio.Task[None]] = {}

    async def take(self) -> Worker:
        """A worker that has imported nothing of the project."""
        spare, self._spare = self._spare, asyncio.create_task(self._start())
        return await (spare or self._start())

    async def close(self) -> None:
        if self._spare:
            await self._spare
        for worker in self._started:
            worker.stop()
        await asyncio.gather(*self._started.values())

    async def _start(self) -> Worker:
        # In a session of its own, Ctrl-C reaches only the server.
        command = (sys.executable, "-P", "-m", f"{__package__}.worker", self._root)
        process = await asyncio.create_subprocess_exec(
            *command, stdin=PIPE, stdout=PIPE, limit=_LONGEST_LINE, start_new_session=True
        )
        worker = Worker(process)
        self._started[worker] = ending = asyncio.create_task(worker.ended())
        ending.add_done_callback(lambda _: self._started.pop(worker))
        return worker
