"""Running a program to its end, within bounds, and leaving nothing of it behind if it is stopped."""

import asyncio
import os
import signal
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from agentc_runtime._tools.locations import find_program

MAX_OUTPUT_BYTES = 200_000
_ERROR_BYTES_KEPT = 64_000
_INHERITED = (
    ("APPDATA", "HOMEDRIVE", "HOMEPATH", "LOCALAPPDATA", "PATH", "PATHEXT", "SYSTEMROOT", "TEMP", "USERPROFILE")
    if sys.platform == "win32"
    else ("HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER")
)


class Process(asyncio.SubprocessProtocol):
    def __init__(self) -> None:
        self.output = bytearray()
        self.errors = bytearray()
        """The end of standard error."""
        self.status: int | None = None
        """None if it was stopped for printing too much."""
        self.settled = asyncio.Event()
        self.exited = asyncio.Event()

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if fd == 2:
            self.errors += data
            del self.errors[:-_ERROR_BYTES_KEPT]
        elif not self.settled.is_set():
            self.output += data
            if len(self.output) > MAX_OUTPUT_BYTES:
                self.settled.set()

    def process_exited(self) -> None:
        self.exited.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self.settled.set()


async def run_process(words: Sequence[str], folder: Path, env: Mapping[str, str], stdin: bytes) -> Process:
    """Raises `OSError` if it does not start."""
    start = asyncio.get_running_loop().subprocess_exec(
        Process,
        find_program(words[0]),
        *words[1:],
        cwd=folder,
        env={**{name: os.environ[name] for name in _INHERITED if name in os.environ}, **env},
        start_new_session=True,
    )
    starting = asyncio.ensure_future(start)
    try:
        # Cancelled while it connects the pipes, asyncio would kill the program alone, and leave its children.
        transport, process = await asyncio.shield(starting)
    except asyncio.CancelledError:
        with suppress(OSError):
            await _stop(*await starting)
        raise
    try:
        pipe = transport.get_pipe_transport(0)
        if isinstance(pipe, asyncio.WriteTransport) and not pipe.is_closing():
            pipe.write(stdin)
            pipe.write_eof()
        await process.settled.wait()
        if len(process.output) <= MAX_OUTPUT_BYTES:
            process.status = transport.get_returncode()
        return process
    finally:
        await _stop(transport, process)


async def _stop(transport: asyncio.SubprocessTransport, process: Process) -> None:
    try:
        if process.status is None:
            _kill_group(transport)
            with suppress(TimeoutError):
                await asyncio.wait_for(process.exited.wait(), 2)
    finally:
        transport.close()


def _kill_group(transport: asyncio.SubprocessTransport) -> None:
    with suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            transport.kill()
        else:
            os.killpg(transport.get_pid(), signal.SIGKILL)
