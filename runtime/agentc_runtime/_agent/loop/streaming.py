"""A streamed run: the same walk through the graph, in a task that keeps pace with its reader."""

from dataclasses import replace
from typing import Any, Generic, Self

from pydantic import JsonValue
from pydantic_core import to_json

from agentc_runtime._agent.definition.context import RunContext
from agentc_runtime._agent.loop.agent_run import AgentRun, PauseT_co, Result
from agentc_runtime._agent.loop.emitter import EventEmitter
from agentc_runtime._agent.pause import inner_id
from agentc_runtime._graph.events import Channel
from agentc_runtime._graph.nodes import End
from agentc_runtime._messages.events import (
    FinalResultEvent,
    NestedEvent,
    OutputT_co,
    PartialOutputEvent,
    PartialT_co,
    StreamEvent,
)
from agentc_runtime._messages.parts import ModelMessage
from agentc_runtime._messages.usage import Usage


class StreamedRun(Generic[OutputT_co, PartialT_co, PauseT_co]):
    """A run in progress. Iterating gives its events, and leaving the `async with` block stops it."""

    def __init__(self, steps: AgentRun[OutputT_co, PauseT_co]) -> None:
        self._steps = steps
        self._channel = Channel[StreamEvent[Any, Any]]()
        run = steps._run
        self._events = run.events = EventEmitter(run.state, run.config.output, self._channel)
        self._open = False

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
        return to_json(self._with_json_output(event)).decode()

    def _with_json_output(self, event: StreamEvent[Any, Any]) -> StreamEvent[JsonValue, JsonValue]:
        if isinstance(event, FinalResultEvent):
            return replace(event, output=self._steps._run.config.run_output.dump(event.output))
        if isinstance(event, PartialOutputEvent):
            return replace(event, output=self._steps._run.config.run_output.dump_partial(event.output))
        return event

    async def _forward(self, outer: EventEmitter, path: str) -> Result[OutputT_co] | PauseT_co:
        """Runs to the end at the pace of its caller's reader, who gets the events."""
        run = self._steps._run
        async with self:
            async for own in self:
                event = self._with_json_output(own)
                if isinstance(event, FinalResultEvent):  # A workflow's output can be made of its deps.
                    event = replace(event, output=run.secrets.hidden_in(event.output))
                if isinstance(event, NestedEvent):
                    outer.put(replace(event, step=outer.step, path=inner_id(path) + event.path))
                else:
                    outer.put(
                        NestedEvent(step=outer.step, path=path, agent=self._steps._graph.run.config.name, event=event)
                    )
                await outer.flush()
        return self.result

    async def __aenter__(self) -> Self:
        await self._steps.__aenter__()
        self._open = True
        return self

    async def __aexit__(self, *_: object) -> None:
        self._open = False
        await self._channel.stop()
        await self._steps.__aexit__()

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> StreamEvent[OutputT_co, PartialT_co]:
        if not self._open:
            raise RuntimeError("A stream is read inside its block: `async with agent.stream(...) as run`.")
        while (event := await self._channel.take(self._walk)) is not None:
            if not self._steps._graph.run.hooks.on_stream_event or (event := await self._hooked(event)) is not None:
                return event
        raise StopAsyncIteration

    async def _hooked(self, event: StreamEvent[Any, Any] | None) -> StreamEvent[Any, Any] | None:
        run = self._steps._graph.run
        try:
            for hook in run.hooks.on_stream_event:
                event = event and await hook(RunContext(run), event)
        except Exception as error:
            try:
                self._steps._walk.fail(error)
                raise
            finally:
                await self._channel.stop()
        return event

    async def _walk(self) -> None:
        async for node in self._steps:
            if isinstance(node, End):
                self._channel.put(FinalResultEvent(step=self._events.step, output=node.output))
            else:
                await self._channel.flush()
