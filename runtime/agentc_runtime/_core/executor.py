"""Following the graph from node to node."""

import asyncio
import time
from dataclasses import dataclass, field
from typing import Any, Generic, Self, cast

from typing_extensions import TypeVar

from agentc_runtime._core.errors import AgentError, UsageLimitExceeded
from agentc_runtime._core.graph import End, Node, first_node
from agentc_runtime._core.messages import ModelMessage
from agentc_runtime._core.observer import UNOBSERVED
from agentc_runtime._core.pause import Paused
from agentc_runtime._core.run import OutputT_co, Run
from agentc_runtime._core.usage import Usage

PauseT_co = TypeVar("PauseT_co", covariant=True, default=Any)
"""`Paused` for an agent that can pause, and otherwise `Never`."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Result(Generic[OutputT_co]):
    """A finished run. `messages` is the history that was passed in, followed by `new_messages`."""

    output: OutputT_co
    messages: list[ModelMessage] = field(repr=False)
    new_messages: list[ModelMessage] = field(repr=False)
    usage: Usage
    run_id: str
    conversation_id: str


class AgentRun(Generic[OutputT_co, PauseT_co]):
    """A run in progress. Iterating gives each node before it runs, and last `End` or `Paused`."""

    def __init__(self, run: Run[object, OutputT_co]) -> None:
        self._run = run
        self._node: Node | End[OutputT_co] | Paused | None = None
        self._stopped = False
        duration = run.config.limits.duration
        self._started = time.monotonic() - run.state.seconds
        self._deadline = None if duration is None else self._started + duration

    @property
    def messages(self) -> list[ModelMessage]:
        """The history so far, fit to be passed to another run."""
        return self._run.state.history()

    @property
    def usage(self) -> Usage:
        return self._run.state.usage

    @property
    def result(self) -> Result[OutputT_co] | PauseT_co:
        if isinstance(self._node, Paused):
            return cast("PauseT_co", self._node)
        if not isinstance(self._node, End):
            raise RuntimeError("The run has no result, because it has not reached its end.")
        state = self._run.state
        return Result(
            output=self._node.output,
            messages=state.messages.copy(),
            new_messages=state.messages[state.first_new_message :],
            usage=state.usage,
            run_id=state.run_id,
            conversation_id=state.conversation_id,
        )

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Node | End[OutputT_co] | PauseT_co:
        if self._stopped or isinstance(self._node, End | Paused):
            raise StopAsyncIteration
        observer = self._run.observer
        try:
            with observer.node() if observer else UNOBSERVED:
                self._node = first_node(self._run) if self._node is None else await self._follow(self._node)
        except BaseException as error:
            if isinstance(error, AgentError):
                error.messages, error.usage = self.messages, self.usage
            self._close(error)
            raise
        if isinstance(self._node, End | Paused):
            self._run.state.seconds = time.monotonic() - self._started
            self._close(None)
        return cast("PauseT_co", self._node) if isinstance(self._node, Paused) else self._node

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self._close(None)

    def _close(self, error: BaseException | None) -> None:
        self._stopped = True  # Or the next iteration would run a node's tools a second time.
        if self._run.observer:
            self._run.observer.end(error)

    async def _follow(self, node: Node) -> Node | End[OutputT_co] | Paused:
        try:
            return await self._in_time(node)
        except Exception as error:
            self._run.secrets.clean(error)
            raise

    async def _in_time(self, node: Node) -> Node | End[OutputT_co] | Paused:
        if self._deadline is None:
            return await node.run(self._run)
        if (remaining := self._deadline - time.monotonic()) > 0:
            timeout = asyncio.timeout(remaining)
            try:
                async with timeout:
                    return await node.run(self._run)
            except TimeoutError:
                if not timeout.expired():
                    raise
        raise UsageLimitExceeded(f"The run took longer than limits.duration, {self._run.config.limits.duration:g} s.")
