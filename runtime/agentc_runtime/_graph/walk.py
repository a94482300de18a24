"""Following a graph from node to node."""

from typing import Self

from agentc_runtime._graph.nodes import Graph, Next, Stop
from agentc_runtime._graph.wrapper import WrappedWalk


class Walk:
    """Inside `async with`, iterating gives each node before it runs, and last the stop."""

    __slots__ = ("_following", "_graph", "_is_closed", "_wrapped", "stop")

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._following: Next | None = None
        self._wrapped: WrappedWalk | None = None
        self._is_closed = False
        self.stop: Stop | None = None

    async def __aenter__(self) -> Self:
        try:
            if wrapper := self._graph.wrapper():
                self._wrapped = WrappedWalk(wrapper, self._advance)
                await self._wrapped.enter()
        except BaseException as error:
            self.fail(error)
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        try:
            if self._wrapped:
                await self._wrapped.leave()
        finally:
            self._wrapped = None  # It refers back to this walk, which would then outlive its run.
            self._close(None)

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Next:
        if self._is_closed:  # Or a node that has failed would run a second time.
            raise StopAsyncIteration
        try:
            following = await (self._wrapped.next() if self._wrapped else self._advance())
        except BaseException as error:
            self.fail(error)
            raise
        if isinstance(following, Stop):
            self.stop = following
            self._close(following)
        return following

    async def finish(self) -> None:
        """The whole walk, for a caller who has no use for the nodes."""
        async with self:
            if self._wrapped:
                while not self._is_closed:
                    await self.__anext__()
            elif not self._is_closed:
                await self._straight_through()

    def fail(self, error: BaseException) -> None:
        """Ends the walk. If the graph explains the error by another, this raises that one."""
        failure = self._graph.explain(error)
        self._close(failure)
        if failure is not error:
            raise failure from error

    async def _straight_through(self) -> None:
        try:
            following = await self._graph.start()
            while not isinstance(following, Stop):
                following = await self._graph.visit(following)
        except BaseException as error:
            self.fail(error)
            raise
        self.stop = following
        self._close(following)

    async def _advance(self) -> Next:
        node = self._following
        assert not isinstance(node, Stop)
        self._following = await (self._graph.start() if node is None else self._graph.visit(node))
        return self._following

    def _close(self, ending: Stop | BaseException | None) -> None:
        if not self._is_closed:
            self._is_closed = True
            self._graph.close(ending)
