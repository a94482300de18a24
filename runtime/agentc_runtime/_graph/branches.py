"""Branches that run at once, and join."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

from agentc_runtime._graph.cancel import cancel
from agentc_runtime._graph.pause import Suspended
from agentc_runtime._graph.tasks import result_of, spawn

T = TypeVar("T")
R = TypeVar("R")

_FIRST_TASKS = 32


async def fork(work: Callable[[T], Awaitable[R]], items: Sequence[T], limit: int | None = None) -> list[R]:
    """Works on the items, `limit` at a time, and gives the results in their order.

    The first error cancels the other branches, and is raised once they have ended. A branch that pauses keeps its
    place under the limit. The others carry on until they end or pause too, and then they all pause as one.
    """
    results: dict[int, R] = {}
    pauses: dict[int, Suspended] = {}
    unstarted = deque(range(len(items)))

    async def branch() -> None:
        while unstarted:
            index = unstarted.popleft()
            try:
                results[index] = await work(items[index])
            except Suspended as pause:
                pauses[index] = Suspended(pause.waiting)  # Without the frames that it came through.
                return
            except BaseException:
                unstarted.clear()  # The others may get another turn before they are cancelled.
                raise

    width = min(len(items), limit or len(items))
    if width > 1:
        tasks = [spawn(branch) for _ in range(min(width, _FIRST_TASKS))]
        try:
            while unstarted and len(tasks) < width:  # A task costs more than work that never has to wait.
                await asyncio.sleep(0)
                tasks += [spawn(branch) for _ in range(min(len(tasks), width - len(tasks), len(unstarted)))]
            await _join(tasks)
        finally:
            unstarted.clear()  # A branch may swallow its cancellation.
            if running := [task for task in tasks if not task.done()]:
                await cancel(running)
    else:
        await branch()
    if pauses:
        raise Suspended.together(pauses[index] for index in sorted(pauses))
    return [results[index] for index in range(len(items))]


async def _join(tasks: Sequence[asyncio.Task[None]]) -> None:
    """`asyncio.TaskGroup` would wrap the error, and before Python 3.13 leave the caller's task marked as cancelling."""
    await asyncio.wait(tasks, return_when=asyncio.FIRST_EXCEPTION)
    if failed := [task for task in tasks if task.done() and (task.cancelled() or task.exception())]:
        result_of(failed[0])
