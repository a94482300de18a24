"""Reads requests as lines of JSON, and answers each with lines of which the last has `last`."""

import asyncio
import json
import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TextIO

from agentc_commands.playground.refusal import Refusal
from agentc_commands.playground.worker.previewing import Previewer
from agentc_commands.playground.worker.session import Session
from agentc_commands.running.agents import NotRunnable
from agentc_compiler.diagnostics import Mistake
from agentc_compiler.project.layout import Project
from agentc_runtime.for_commands import failure_of

_SECONDS_TO_TIDY_UP = 2


async def _serve(requests: TextIO, replies: TextIO) -> None:
    def send(message: dict[str, object]) -> None:
        print(json.dumps(message), file=replies, flush=True)

    loop, task, queue = asyncio.get_running_loop(), asyncio.current_task(), asyncio.Queue[str]()
    assert task

    def listen() -> None:
        for line in requests:
            loop.call_soon_threadsafe(queue.put_nowait, line)
        # The server has stopped the run, or is gone. A tool's thread cannot be cancelled, so it is not waited for.
        with suppress(RuntimeError):
            loop.call_soon_threadsafe(task.cancel)
        time.sleep(_SECONDS_TO_TIDY_UP)
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    session, previewer = Session(send), Previewer()
    while True:
        request = json.loads(await queue.get())
        try:
            reply = await _answer(request.pop("do"), request, session, previewer, send)
        except (Refusal, NotRunnable, Mistake) as error:
            reply = {"kind": "error", "message": str(error)}
        except BaseException as error:  # Importing an agent runs the user's own Python.
            reply = {"kind": "error", "message": failure_of(error).message}
        send(reply | {"last": True})


async def _answer(
    action: str,
    arguments: dict[str, Any],
    session: Session,
    previewer: Previewer,
    send: Callable[[dict[str, object]], None],
) -> dict[str, object]:
    project = Project.find(Path(sys.argv[1]))
    match action:
        case "preview":
            return await previewer.preview(project, **arguments)
        case "start":
            return await session.start(project, **arguments)
        case "resume":
            return await session.resume(**arguments)
        case "eval":
            from agentc_commands.playground.worker.evaluating import evaluate  # A run need not wait for it.

            return await evaluate(project, send, **arguments)
        case _:
            return await session.as_test(project, **arguments)


if __name__ == "__main__":
    # The pipes are moved out of the way of the user's code, whose prints then reach the terminal.
    pipes = os.fdopen(os.dup(0), encoding="utf-8"), os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.dont_write_bytecode = True  # Cached bytecode can hide a second edit within one second.
    with suppress(asyncio.CancelledError, BrokenPipeError):
        asyncio.run(_serve(*pipes))
