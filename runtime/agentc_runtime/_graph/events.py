"""Handing what happens in a task over to a reader, who sets the pace."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

from agentc_runtime._graph.cancel import cancel
from agentc_runtime._graph.tasks import result_of, spawn

T = TypeVar("T")


class Channel(Generic[T]):
    """A queue whose writers can wait until its one reader has dealt with everything and wants more."""

    def __init__(self) -> None:
        self._items: deque[T] = deque()
        self._filled = asyncio.Event()
        self._wanted = asyncio.Event()
        self._is_closed = False
        self._writer: asyncio.Task[None] | None = None

    def put(self, item: T) -> None:
        if not self._is_closed:
            self._items.append(item)
            self._wanted.clear()
            self._filled.set()

    async def flush(self) -> None:
        await self._wanted.wait()
        if self._is_closed:  # The writer swallowed its cancellation.
            raise asyncio.CancelledError

    async def take(self, write: Callable[[], Awaitable[None]]) -> T | None:
        """The next item, or None after the last. An error of the writer is raised once its items have been taken.

        The first call starts `write` as a task, which so sees the context variables that the reader has set by then.
        """
        if self._writer is None and not self._is_closed:
            self._writer = spawn(write)
            self._writer.add_done_callback(self._close)
        while not self._items and not self._is_closed:
            self._filled.clear()
            self._wanted.set()
            await self._filled.wait()
        if self._items:
            return self._items.popleft()
        if self._writer:
            result_of(self._writer)
        return None

    async def stop(self) -> None:
        """Drops what has not been taken, and returns once the writer has ended."""
        writer, self._writer = self._writer, None
        self._close()
        self._items.clear()
        if writer:
            await cancel([writer])

    def _close(self, _: object = None) -> None:
        self._is_closed = True
        self._filled.set()
        self._wanted.set()
