"""Running several things at once, and leaving none behind."""

import asyncio
from collections.abc import Callable, Coroutine, Sequence
from typing import TypeVar

T = TypeVar("T")


async def for_each(work: Callable[[T], Coroutine[object, object, None]], items: Sequence[T]) -> None:
    """Works on all items concurrently. The first error cancels the rest, and is raised once they have ended.

    `asyncio.TaskGroup` would wrap that error, and before Python 3.13 leave the caller's task marked as cancelling.
    """
    tasks = [asyncio.create_task(work(item)) for item in items]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_EXCEPTION)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    for task in tasks:
        if task in done:
            task.result()


def is_cancelling() -> bool:
    """Whether someone has asked the current task to stop."""
    task = asyncio.current_task()
    return task is not None and task.cancelling() > 0
