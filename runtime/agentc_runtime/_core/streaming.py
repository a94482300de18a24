"""A streamed run: the same walk through the graph, in a task that keeps pace with its reader."""

import asyncio
from dataclasses import replace
from typing import Any, Generic, Self

from pydantic_core import to_json

from agentc_runtime._core.announcer import Announcer
from agentc_runtime._core.channel import Channel
from agentc_runtime._core.context import RunContext
from agentc_runtime._core.events import FinalResultEvent, OutputT_co, PartialOutputEvent, PartialT_co, StreamEvent
from agentc_runtime._core.executor import AgentRun, PauseT_co, Result
from agentc_runtime._core.graph import End
from agentc_runtime._core.messages import ModelMessage
from agentc_runtime._core.usage import Usage


class StreamedRun(Generic[OutputT_co, PartialT_co, PauseT_co]):
    """A run in progress. Iterating gives its events, and leaving the `async with` block stops it."""

    def __init__(self, steps: AgentRun[OutputT_co, PauseT_co]) -> None:
        self._steps = steps
        self._channel = Channel[StreamEvent[Any, Any]]()
        run = steps._run
        self._events = run.events = Announcer(run.state, run.config.output, self._channel)
        self._task: asyncio.Task[None] | None = None
        self._open = False
        self._failed = False

    @property
    def messages(self) -> list[ModelMessage]:
        """The history so far, fit to be passed to another run."""
        return self._steps.messages

    @property
    def usage(self) -> Usage:
        return self._steps.usage

    @property
    def result(self) -> Result[OutputT_co] | PauseT_co:
        return self._steps.result

    def dump_event(self, event: StreamEvent[object, object]) -> str:
        """An event of this run as one line of JSON. An output takes the form that `parse_output` reads."""
        if isinstance(event, FinalResultEvent):
            event = replace(event, output=self._events.output.dump(event.output))
        elif isinstance(event, PartialOutputEvent):
            event = replace(event, output=self._events.output.dump_partial(event.output))
        return to_json(event).decode()

    async def __aenter__(self) -> Self:
        await self._steps.__aenter__()
        self._open = True
        return self

    async def __aexit__(self, *_: object) -> None:
        self._open = False
        self._stop()
        if self._task is not None:
            await asyncio.gather(self._task, return_exceptions=True)
        await self._steps.__aexit__()

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> StreamEvent[OutputT_co, PartialT_co]:
        if not self._open:
            raise RuntimeError("A stream is read inside its block: `async with agent.stream(...) as run`.")
        if self._task is None:
            # Started only now, so that the run sees the context variables that were set inside the block.
            self._task = asyncio.create_task(self._walk())
            self._task.add_done_callback(lambda _: self._channel.close())
        while not self._failed and (event := await self._channel.take()) is not None:
            if not self._steps._run.hooks.on_stream_event or (event := await self._hooked(event)) is not None:
                return event
        if self._open and not self._failed:
            self._task.result()
        raise StopAsyncIteration

    async def _hooked(self, event: StreamEvent[Any, Any] | None) -> StreamEvent[Any, Any] | None:
        run = self._steps._run
        try:
            for hook in run.hooks.on_stream_event:
                event = event and await hook(RunContext(run), event)
        except Exception:
            self._failed = True
            self._stop()
            with self._steps._closing_on_error():
                raise
        return event

    def _stop(self) -> None:
        self._channel.close()
        if self._task is not None:
            self._task.cancel()

    async def _walk(self) -> None:
        async for node in self._steps:
            if isinstance(node, End):
                self._channel.put(FinalResultEvent(step=self._events.step, output=node.output))
            else:
                await self._channel.flush()
