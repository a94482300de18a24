"""Turning what a streamed run does into events."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from io import StringIO
from typing import Any

from agentc_runtime._agent.definition.output import OutputSpec
from agentc_runtime._agent.state import RunState
from agentc_runtime._graph.events import Channel
from agentc_runtime._messages.events import (
    PartDeltaEvent,
    PartEndEvent,
    PartialOutputEvent,
    PartStartEvent,
    RetryCause,
    RetryEvent,
    StreamEvent,
    ToolCallEvent,
    ToolResultEvent,
)
from agentc_runtime._messages.model import OutputMode
from agentc_runtime._messages.parts import (
    ModelResponse,
    ResponsePart,
    RetryPromptPart,
    TextPart,
    ThinkingPart,
    ToolCallPart,
    ToolReturnPart,
)

# A partial output holds all that came before it. Making one only when the text has grown by a fixed share keeps their
# total size, and the time to read them, proportional to the length of the stream.
_GROWTH = 1 + 1 / 32


class EventEmitter:
    """What the graph tells of a streamed run."""

    def __init__(self, state: RunState, output: OutputSpec[Any, Any], channel: Channel[StreamEvent[Any, Any]]) -> None:
        self._state = state
        self.output = output
        self.convert_partial: Callable[[object], object] | None = None
        """After a handoff, into the types that the reader knows."""
        self.put = channel.put
        self.flush = channel.flush

    @property
    def step(self) -> int:
        return self._state.step

    def reply(self, mode: OutputMode | None) -> "Reply":
        return Reply(self, mode)

    def calls(self, calls: Iterable[ToolCallPart]) -> None:
        for call in calls:
            self.put(ToolCallEvent(step=self.step, call=call))

    def result(self, result: ToolReturnPart | RetryPromptPart) -> None:
        self.put(ToolResultEvent(step=self.step, result=result))

    def retry(self, cause: RetryCause, message: str) -> None:
        self.put(RetryEvent(step=self.step, cause=cause, message=message, discard_parts=cause != "model"))


@dataclass(slots=True)
class _OpenPart:
    start: ResponsePart
    index: int
    text: StringIO = field(default_factory=StringIO)


class Reply:
    """The `ReplySink` of one request to one model."""

    def __init__(self, events: EventEmitter, mode: OutputMode | None) -> None:
        self._events = events
        self._mode = mode
        self._clear()

    def _clear(self) -> None:
        self._parts: dict[Hashable, _OpenPart] = {}
        self._nameless: defaultdict[Hashable, list[str]] = defaultdict(list)
        self._call_ids: dict[Hashable, str] = {}
        self._draft = _Draft(self._events, self._mode)

    def text(self, key: Hashable, delta: str) -> None:
        if delta:
            self._add(self._parts.get(key) or self._start(key, TextPart("")), delta)

    def thinking(self, key: Hashable, delta: str) -> None:
        if delta:
            self._add(self._parts.get(key) or self._start(key, ThinkingPart("")), delta)

    def tool_call(self, key: Hashable, delta: str, *, name: str = "", call_id: str = "") -> None:
        if part := self._parts.get(key):
            self._add(part, delta)
            return
        self._nameless[key].append(delta)
        self._call_ids[key] = call_id = call_id or self._call_ids.get(key, "")
        if name:
            self._add(self._start(key, ToolCallPart(name, "", call_id)), "".join(self._nameless.pop(key)))

    def restart(self, reason: str) -> None:
        self._clear()
        self._events.retry("transport", reason)

    async def flush(self) -> None:
        await self._events.flush()

    def finish(self, response: ModelResponse) -> None:
        """Tells whatever the model has left untold of its response, and ends every part."""
        started: defaultdict[tuple[str, str], deque[_OpenPart]] = defaultdict(deque)
        for open_part in self._parts.values():
            started[_identity(open_part.start)].append(open_part)
        endings = {open_part.index: open_part.start for open_part in self._parts.values()}
        for part in response.parts:
            text, candidates = _text_of(part), started[_identity(part)]
            # Text and thinking start with their first piece, so an empty one has not started.
            was_started = candidates and (text or isinstance(part, ToolCallPart))
            open_part = candidates.popleft() if was_started else self._start(object(), _emptied(part))
            if text.startswith(told := open_part.text.getvalue()):
                self._add(open_part, text[len(told) :])
            endings[open_part.index] = part
        self._draft.show()
        for index, part in endings.items():
            self._events.put(PartEndEvent(step=self._events.step, index=index, part=part))

    def _start(self, key: Hashable, start: ResponsePart) -> _OpenPart:
        part = self._parts[key] = _OpenPart(start, len(self._parts))
        self._events.put(PartStartEvent(step=self._events.step, index=part.index, part=start))
        return part

    def _add(self, part: _OpenPart, delta: str) -> None:
        if delta:
            part.text.write(delta)
            step = self._events.step
            self._events.put(PartDeltaEvent(step=step, index=part.index, part_kind=part.start.kind, delta=delta))
            self._draft.add(part, delta)


class _Draft:
    """The output that a reply is writing: its text, or in tool mode the arguments of its first output call."""

    def __init__(self, events: EventEmitter, mode: OutputMode | None) -> None:
        self._events = events
        self._in_call = mode == "tool"
        self._call_index: int | None = None
        self._tool_name: str | None = None
        self._text = StringIO()
        self._shown_length = 0
        self._shown: object = None

    def add(self, part: _OpenPart, delta: str) -> None:
        if self._is_output(part):
            self._text.write(delta)
            if self._text.tell() >= self._shown_length * _GROWTH:
                self.show()

    def show(self) -> None:
        if self._text.tell() == self._shown_length:
            return
        self._shown_length = self._text.tell()
        output = self._events.output.read_partial(self._text.getvalue(), self._tool_name)
        if output is not None and output != self._shown:
            self._shown = output
            output = convert(output) if (convert := self._events.convert_partial) else output
            self._events.put(PartialOutputEvent(step=self._events.step, output=output))

    def _is_output(self, part: _OpenPart) -> bool:
        start = part.start
        if not self._in_call:
            return isinstance(start, TextPart)
        if (
            self._call_index is None
            and isinstance(start, ToolCallPart)
            and start.tool_name in self._events.output.tools
        ):
            self._call_index, self._tool_name = part.index, start.tool_name
            self._text, self._shown_length = StringIO(), 0
        if self._call_index is None:
            return self._events.output.or_text and isinstance(start, TextPart)
        return part.index == self._call_index


def _identity(part: ResponsePart) -> tuple[str, str]:
    return part.kind, part.tool_name if isinstance(part, ToolCallPart) else ""


def _text_of(part: ResponsePart) -> str:
    if isinstance(part, ToolCallPart):
        return part.args if isinstance(part.args, str) else part.args_as_json()
    return part.content


def _emptied(part: ResponsePart) -> ResponsePart:
    return ToolCallPart(part.tool_name, "", part.tool_call_id) if isinstance(part, ToolCallPart) else type(part)("")
