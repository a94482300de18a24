"""Following the graph from node to node."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Generic, Self, cast

from typing_extensions import TypeVar

from agentc_runtime._core.context import RunContext
from agentc_runtime._core.errors import AgentError, ModelRetry, ToolError, ToolFailed, UsageLimitExceeded
from agentc_runtime._core.graph import CallToolsNode, End, ModelRequestNode, NextNode, Node, UserPromptNode, first_node
from agentc_runtime._core.messages import ModelMessage, ModelRequest
from agentc_runtime._core.observer import UNOBSERVED
from agentc_runtime._core.pause import Paused
from agentc_runtime._core.run import OutputT_co, Run
from agentc_runtime._core.supervisor import Supervisor
from agentc_runtime._core.usage import Usage
from agentc_runtime._core.validation import given_output

PauseT_co = TypeVar("PauseT_co", covariant=True, default=Any)
"""`Paused` for an agent that can pause, and otherwise `Never`."""

_ENDINGS = (End, Paused)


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
        """The last one that the caller was given."""
        self._current: NextNode | None = None
        self._supervisor: Supervisor | None = None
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
        if self._stopped:
            raise StopAsyncIteration
        with self._closing_on_error():
            following = await (self._supervisor.next() if self._supervisor else self._advance())
        self._node = node = cast("Node | End[OutputT_co] | Paused", following)
        if isinstance(node, _ENDINGS):
            self._end()
        return cast("PauseT_co", node) if isinstance(node, Paused) else node

    async def _to_the_end(self) -> Result[OutputT_co] | PauseT_co:
        """Where nothing watches the steps, the nodes follow each other directly."""
        run = self._run
        if run.config.capabilities or run.observer or self._deadline is not None:
            async with self:
                async for _ in self:
                    pass
            return self.result
        with self._closing_on_error():
            node: Node | End[OutputT_co] | Paused = first_node(run)
            while not isinstance(node, _ENDINGS):
                node = await node.run(run)
        self._node = node
        self._end()
        return self.result

    def _end(self) -> None:
        state = self._run.state
        state.seconds = time.monotonic() - self._started
        if isinstance(self._node, End) and self._run.config.capabilities:  # A hook may have cut a turn short.
            state.messages[state.first_new_message :] = state.history(since=state.first_new_message)
            state.progress = None
        self._close(None)

    async def __aenter__(self) -> Self:
        run = self._run
        if run.config.capabilities:
            with self._closing_on_error():
                run.choose_hooks()
                if run.hooks.run:
                    self._supervisor = Supervisor(run, run.hooks.run, self._advance)
                    await self._supervisor.enter()
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._supervisor:
            await self._supervisor.leave()
        self._close(None)

    def _close(self, error: BaseException | None) -> None:
        self._stopped = True  # Or the next iteration would run a node's tools a second time.
        if self._run.observer:
            self._run.observer.end(error)

    @contextmanager
    def _closing_on_error(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            failure = self._explained(error)
            self._close(failure)
            if failure is error:
                raise
            raise failure from error

    def _explained(self, error: BaseException) -> BaseException:
        if isinstance(error, ModelRetry | ToolFailed):
            error = ToolError(f"A hook raised {type(error).__name__} where no model can be told: {error.message}")
        if isinstance(error, AgentError):
            error.messages, error.usage = self.messages, self.usage
        return self._run.secrets.clean(error)

    async def _advance(self) -> NextNode:
        run = self._run
        try:
            with run.observer.node() if run.observer else UNOBSERVED:
                self._current = first_node(run) if self._current is None else await self._follow(self._current)
        except AgentError as error:  # Explained before a hook sees it.
            self._explained(error)
            raise
        return self._current

    async def _follow(self, node: NextNode) -> NextNode:
        assert not isinstance(node, End | Paused)
        run = self._run
        if (stage := run.hooks.node) is None:
            return await self._in_time(node)

        worked_out: NextNode | None = None

        async def work(given: Node) -> NextNode:
            nonlocal worked_out
            if given is not node and type(given) is type(node) and not isinstance(given, UserPromptNode):
                run.state.messages.pop()
            _record(given, run)
            worked_out = await self._in_time(given)
            return worked_out

        following: object = await stage(RunContext(run), work, node)
        if not isinstance(following, Node | End | Paused):
            raise ToolError(f"A hook of node_run has to return the next node, not {type(following).__name__}.")
        if isinstance(following, End) and isinstance(worked_out, End) and run.state.queued:
            following = ModelRequestNode(ModelRequest(run.take_queued()))
        _record(following, run)
        return End(given_output(run, following.output)) if isinstance(following, End) else following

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


def _record(node: NextNode, run: Run[object, object]) -> None:
    """The message of a node that a hook has made joins the history, as that of any other has."""
    if isinstance(node, ModelRequestNode | CallToolsNode):
        state = run.state
        message = node.request if isinstance(node, ModelRequestNode) else node.response
        if not state.messages or not _stands_for(state.messages[-1], message):
            if state.progress and state.open_calls:
                state.messages.append(state.progress.request(state.open_calls))
                state.progress = None
            state.messages.append(message)


def _stands_for(recorded: ModelMessage, message: ModelMessage) -> bool:
    """Queued parts may have joined a request since it was recorded."""
    own = list(map(id, message.parts))
    return recorded is message or (
        bool(own) and list(map(id, recorded.parts[: len(own)])) == own and isinstance(message, ModelRequest)
    )
