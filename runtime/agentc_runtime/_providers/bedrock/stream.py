"""From AWS's binary event stream to the reply that an unstreamed request would have got."""

import struct
from base64 import b64decode, b64encode
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from botocore.eventstream import EventStreamBuffer, ParserError
from pydantic_core import to_json

from agentc_runtime._http.documents import JsonObject, as_count, as_object, as_text, parse
from agentc_runtime._http.events import Assembler, Event, Reader
from agentc_runtime._http.failures import Failure, incomplete_stream
from agentc_runtime._messages.model import ReplySink

_TRANSIENT = ("internalserver", "modelstreamerror", "modeltimeout", "serviceunavailable", "throttling")


class _FrameReader:
    """Gives each frame as an object whose one key is the kind of event."""

    def __init__(self) -> None:
        self._buffer = EventStreamBuffer()

    def feed(self, chunk: bytes) -> Iterator[Event]:
        self._buffer.add_data(chunk)
        try:
            for frame in self._buffer:
                headers = frame.headers
                if headers.get(":message-type") != "event":
                    kind = str(headers.get(":exception-type") or headers.get(":error-code"))
                    said = as_object(parse(frame.payload)).get("message") or headers.get(":error-message", "")
                    raise Failure(
                        "reported an error", f"{said} ({kind})", transient=kind.lower().startswith(_TRANSIENT)
                    )
                yield Event(b"", b"{%b:%b}" % (to_json(str(headers.get(":event-type"))), frame.payload or b"{}"))
        except (ParserError, struct.error, KeyError, UnicodeError):
            raise Failure("sent a damaged event stream", transient=True) from None

    def close(self) -> Iterator[Event]:
        return iter(())


@dataclass(slots=True)
class _Block:
    call: JsonObject = field(default_factory=dict)
    pieces: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def whole(self) -> JsonObject:
        joined = {name: "".join(pieces) for name, pieces in self.pieces.items()}
        if self.call:
            written = joined.get("input", "").strip() or "{}"
            parsed = parse(written)
            return {"toolUse": self.call | {"input": parsed if isinstance(parsed, dict) else written}}
        if "redactedContent" in joined:
            try:
                data = b"".join(map(b64decode, self.pieces["redactedContent"]))
            except ValueError:
                raise Failure("sent reasoning that is not base64", transient=True) from None
            return {"reasoningContent": {"redactedContent": b64encode(data).decode()}}
        if "thinking" in joined or "signature" in joined:
            thought: JsonObject = {"text": joined.get("thinking"), "signature": joined.get("signature")}
            return {"reasoningContent": {"reasoningText": thought}}
        return {"text": joined.get("text")}


class ConverseAssembler(Assembler):
    def __init__(self, sink: ReplySink, *, one_call: bool) -> None:
        self._sink = sink
        self._one_call = one_call
        self._told_calls: set[int] = set()
        self._blocks: defaultdict[int, _Block] = defaultdict(_Block)
        self._ending: JsonObject = {}

    def reader(self) -> Reader:
        return _FrameReader()

    def add(self, event: JsonObject) -> None:
        kind, value = next(iter(event.items()))
        fields = as_object(value)
        index = as_count(fields.get("contentBlockIndex"))
        if kind == "contentBlockStart" and (call := as_object(as_object(fields.get("start")).get("toolUse"))):
            self._blocks[index].call = call
            if not (self._one_call and self._told_calls):
                self._told_calls.add(index)
                self._sink.tool_call(index, "", name=as_text(call.get("name")), call_id=as_text(call.get("toolUseId")))
        elif kind == "contentBlockDelta":
            self._extend(index, as_object(fields.get("delta")))
        elif kind in ("messageStop", "metadata"):
            self._ending |= fields
            self.ended = "stopReason" in self._ending and "usage" in self._ending

    def document(self) -> JsonObject:
        if not self.ended:
            raise incomplete_stream()
        return self._ending | {"output": {"message": {"content": [block.whole() for block in self._blocks.values()]}}}

    def _extend(self, index: int, delta: JsonObject) -> None:
        reasoning = as_object(delta.get("reasoningContent"))
        pieces = {
            "text": delta.get("text"),
            "input": as_object(delta.get("toolUse")).get("input"),
            "thinking": reasoning.get("text"),
            "signature": reasoning.get("signature"),
            "redactedContent": reasoning.get("redactedContent"),
        }
        for name, value in pieces.items():
            if not (piece := as_text(value)):
                continue
            self._blocks[index].pieces[name].append(piece)
            if name == "text":
                self._sink.text(index, piece)
            elif name == "thinking":
                self._sink.thinking(index, piece)
            elif name == "input" and index in self._told_calls:
                self._sink.tool_call(index, piece)
