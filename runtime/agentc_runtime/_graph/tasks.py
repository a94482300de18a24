"""Tasks whose work cannot stop the event loop."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

T = TypeVar("T")


class _Exited(BaseException):
    """Carries a `SystemExit` out of a task, where it would stop the event loop that all runs share."""

    def __init__(self, error: SystemExit) -> None:
        self.error = error


def spawn(work: Callable[[], Awaitable[T]]) -> asyncio.Task[T]:
    """A task for work that may reach anyone's code. Read it with `result_of`."""

    async def contained() -> T:
        try:
            return await work()
        except SystemExit as error:
            raise _Exited(error) from None

    return asyncio.create_task(contained())


def result_of(task: asyncio.Task[T]) -> T:
    try:
        return task.result()
    except _Exited as exited:
        error = exited.error
    raise error
