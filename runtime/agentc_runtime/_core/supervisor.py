"""A run inside the hooks of the run stage, which its caller still takes a node at a time.

The hooks and the nodes share a task of their own. So a hook's context variables and time-outs reach the whole run,
however long the caller takes between nodes.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from contextvars import Context, ContextVar, Token, copy_context
from typing import Any

from agentc_runtime._core.context import RunContext
from agentc_runtime._core.graph import End, NextNode
from agentc_runtime._core.hooks import Stage
from agentc_runtime._core.pause import Paused
from agentc_runtime._core.run import Run
from agentc_runtime._core.validation import given_output


class Supervisor:
    def __init__(self, run: Run[Any, Any], stage: Stage, advance: Callable[[], Awaitable[NextNode]]) -> None:
        self._run = run
        self._advance = advance
        loop = asyncio.get_running_loop()
        self._entered: asyncio.Future[Context] = loop.create_future()
        self._wanted: asyncio.Queue[asyncio.Future[NextNode]] = asyncio.Queue()
        self._tokens: list[tuple[ContextVar[Any], Token[Any]]] = []
        self._task = asyncio.create_task(stage(RunContext(run), self._body))

    async def enter(self) -> None:
        """Waits for the hooks to start the run, and gives the caller the context variables that they have set."""
        await self._until(self._entered)
        if self._entered.done():
            own, inner = copy_context(), self._entered.result().items()
            self._tokens = [(var, var.set(value)) for var, value in inner if var not in own or own[var] is not value]

    async def next(self) -> NextNode:
        node: asyncio.Future[NextNode] = asyncio.get_running_loop().create_future()
        self._wanted.put_nowait(node)
        await self._until(node)
        if node.done():
            return node.result()
        result = self._task.result()
        return result if isinstance(result, Paused) else End(given_output(self._run, result))

    async def leave(self) -> None:
        try:
            await self._stop()
        finally:
            while self._tokens:
                variable, token = self._tokens.pop()
                with suppress(ValueError):  # The block is being closed from another context, which never had them.
                    variable.reset(token)

    async def _body(self) -> object:
        if self._entered.done():
            raise RuntimeError("wrap_run can call its handler only once.")
        self._entered.set_result(copy_context())
        while True:
            wanted = await self._wanted.get()
            node = await self._advance()
            if isinstance(node, End | Paused):
                return node.output if isinstance(node, End) else node
            wanted.set_result(node)

    async def _until(self, future: asyncio.Future[Any]) -> None:
        try:
            await asyncio.wait([future, self._task], return_when=asyncio.FIRST_COMPLETED)
        except asyncio.CancelledError:  # Raised again whatever the hooks make of it.
            await self._stop()
            raise

    async def _stop(self) -> None:
        self._task.cancel()
        await asyncio.gather(self._task, return_exceptions=True)
