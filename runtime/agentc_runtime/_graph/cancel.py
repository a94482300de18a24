"""Stopping work that is under way."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, TypeVar

T = TypeVar("T")


async def cancel(tasks: Sequence[asyncio.Future[Any]]) -> None:
    """Returns once they have all ended, whatever they raise."""
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)


def is_cancelling() -> bool:
    """Whether someone has asked the current task to stop."""
    task = asyncio.current_task()
    return task is not None and task.cancelling() > 0


async def within(seconds: float, work: Callable[[], Awaitable[T]], too_late: Callable[[], Exception]) -> T:
    """Cancels the work when the time is up, and raises `too_late()`. The work's own `TimeoutError` passes through."""
    if seconds > 0:
        timeout = asyncio.timeout(seconds)
        try:
            async with timeout:
                return await work()
        except TimeoutError:
            if not timeout.expired():
                raise
    raise too_late()
