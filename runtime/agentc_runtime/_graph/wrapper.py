"""A walk inside its graph's wrapper, which the caller still takes a node at a time.

The wrapper and the nodes share a task of their own. So the wrapper's context variables and time-outs reach the whole
walk, however long the caller takes between nodes.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from contextvars import Context, ContextVar, Token, copy_context
from functools import partial
from typing import Any

from agentc_runtime._graph.cancel import cancel
from agentc_runtime._graph.nodes import Next, Stop, Wrapper
from agentc_runtime._graph.tasks import result_of, spawn


class WrappedWalk:
    def __init__(self, wrapper: Wrapper, advance: Callable[[], Awaitable[Next]]) -> None:
        self._advance = advance
        self._entered: asyncio.Future[Context] = asyncio.get_running_loop().create_future()
        self._wanted: asyncio.Queue[asyncio.Future[Next]] = asyncio.Queue()
        self._tokens: list[tuple[ContextVar[Any], Token[Any]]] = []
        self._task = spawn(partial(wrapper, self._walk))

    async def enter(self) -> None:
        """Waits for the wrapper to start the walk, and gives the caller the context variables that it has set."""
        await self._until(self._entered)
        if self._entered.done():
            own, inner = copy_context(), self._entered.result().items()
            self._tokens = [(var, var.set(value)) for var, value in inner if var not in own or own[var] is not value]

    async def next(self) -> Next:
        node: asyncio.Future[Next] = asyncio.get_running_loop().create_future()
        self._wanted.put_nowait(node)
        await self._until(node)
        return node.result() if node.done() else result_of(self._task)

    async def leave(self) -> None:
        try:
            await cancel([self._task])
        finally:
            while self._tokens:
                variable, token = self._tokens.pop()
                with suppress(ValueError):  # The block is being closed from another context, which never had them.
                    variable.reset(token)

    async def _walk(self) -> Stop:
        if self._entered.done():
            raise RuntimeError("A run's handler can be called only once.")
        self._entered.set_result(copy_context())
        while True:
            wanted = await self._wanted.get()
            if isinstance(following := await self._advance(), Stop):
                return following
            wanted.set_result(following)

    async def _until(self, future: asyncio.Future[Any]) -> None:
        try:
            await asyncio.wait([future, self._task], return_when=asyncio.FIRST_COMPLETED)
        except asyncio.CancelledError:  # Raised again whatever the wrapper makes of it.
            await cancel([self._task])
            raise
