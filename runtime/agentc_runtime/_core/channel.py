"""The hand-over from a streamed run's task to its reader."""

import asyncio
from collections import deque
from typing import Generic, TypeVar

T = TypeVar("T")


class Channel(Generic[T]):
    """A queue whose writer can wait until its one reader has dealt with everything and wants more."""

    def __init__(self) -> None:
        self._items: deque[T] = deque()
        self._filled = asyncio.Event()
        self._wanted = asyncio.Event()
        self._closed = False

    def put(self, item: T) -> None:
        if not self._closed:
            self._items.append(item)
            self._wanted.clear()
            self._filled.set()

    async def flush(self) -> None:
        await self._wanted.wait()
        if self._closed:  # A tool or model swallowed the cancellation.
            raise asyncio.CancelledError

    async def take(self) -> T | None:
        """The next item, or None once the channel is closed and empty."""
        while not self._items and not self._closed:
            self._filled.clear()
            self._wanted.set()
            await self._filled.wait()
        return self._items.popleft() if self._items else None

    def close(self) -> None:
        self._closed = True
        self._filled.set()
        self._wanted.set()
