"""The steps that a run has finished, so that after a pause or a crash none of them runs again.

A run that carries on starts from the top. Each step is found by its path, not by its place in a sequence, since
branches have no fixed order.
"""

from collections.abc import Awaitable, Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Generic, TypeAlias, TypeVar

from agentc_runtime._graph.pause import Suspended

T = TypeVar("T")

Store: TypeAlias = Callable[[str, Callable[[], Awaitable[T]]], Awaitable[T]]
"""Awaits the work, keeps what it gives under the path, and returns that."""

_FROZEN = ContextVar[tuple[object, ...]]("frozen", default=())


class Journal(Generic[T]):
    def __init__(self, finished: Mapping[str, T], store: Store[T]) -> None:
        self._unvisited = {**finished}
        self._store = store

    @property
    def unvisited(self) -> Collection[str]:
        """The paths of the finished steps that have not come up again. At the end, they show that the graph changed."""
        return self._unvisited.keys()

    @property
    def is_frozen(self) -> bool:
        return self in _FROZEN.get()

    @contextmanager
    def frozen(self) -> Iterator[None]:
        """In this block and its branches, a step that is not finished does not run: it pauses, waiting for nothing."""
        token = _FROZEN.set((*_FROZEN.get(), self))
        try:
            yield
        finally:
            _FROZEN.reset(token)

    def peek(self, path: str) -> T | None:
        return self._unvisited.get(path)

    async def step(self, path: str, work: Callable[[], Awaitable[T]]) -> T:
        """What the step gave before, or else what it gives now. One that fails or pauses is not finished."""
        if path in self._unvisited:
            return self._unvisited.pop(path)
        if self.is_frozen:
            raise Suspended({})
        return await self._store(path, work)


def path_of(parent: str, name: str | int) -> str:
    """Names hold no dot, and differ among the steps of one parent, so no two steps of a run share a path."""
    return f"{parent}.{name}" if parent else str(name)
