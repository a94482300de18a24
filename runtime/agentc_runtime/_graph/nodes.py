"""What a graph is made of."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from typing import Any, Generic, Protocol, TypeAlias, TypeVar

from agentc_runtime._dataclasses import dataclass

OutputT_co = TypeVar("OutputT_co", covariant=True)


class Stop:
    """What a node returns in place of another node: the end of the walk, or a pause."""

    __slots__ = ()


@dataclass(frozen=True, slots=True)
class End(Stop, Generic[OutputT_co]):
    """The run is over."""

    output: OutputT_co


class Node(Protocol):
    async def run(self, run: Any, /) -> "Node | Stop":
        """Does one step, on what all nodes of the walk share, and returns the next."""


Next: TypeAlias = Node | Stop
Wrapper: TypeAlias = Callable[[Callable[[], Awaitable[Stop]]], Awaitable[Stop]]
"""Is given the whole walk as a function. It may call that once, and has the last word on how the walk stops."""


class Graph(ABC):
    """One run of a graph: where it starts, and what happens around its nodes."""

    @abstractmethod
    async def start(self) -> Next:
        """The first node, or the one at which a paused run carries on."""

    @abstractmethod
    def visit(self, node: Node) -> Awaitable[Next]:
        """Runs a node."""

    def wrapper(self) -> Wrapper | None:
        """Asked once, before the start."""
        return None

    def explain(self, error: BaseException) -> BaseException:
        """The error that the caller gets for one that has ended the walk."""
        return error

    @abstractmethod
    def close(self, ending: Stop | BaseException | None) -> None:
        """Called once, however the walk ends. None means that its caller has left it."""
