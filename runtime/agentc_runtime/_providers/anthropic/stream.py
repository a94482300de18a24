"""From the events of a stream to the message that an unstreamed request would have got."""

from collections import defaultdict
from dataclasses import dataclass, field

from agentc_runtime._http.documents import JsonObject, as_count, as_object, as_objects, as_text, parse
from agentc_runtime._http.events import Assembler
from agentc_runtime._http.failures import Failure, incomplete_stream
from agentc_runtime._messages.model import ReplySink

_FIELD_OF_DELTA = {
    "text_delta": "text",
    "thinking_delta": "thinking",
    "signature_delta": "signature",
    "input_json_delta": "partial_json",
}


@dataclass(slots=True)
class _Block:
    start: JsonObject
    pieces: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    citations: list[JsonObject] = field(default_factory=list)

    def whole(self) -> JsonObject:
        block = self.start | {name: as_text(self.start.get(name)) + "".join(more) for name, more in self.pieces.items()}
        if arguments := as_text(block.pop("partial_json", "")).strip():
            parsed = parse(arguments)
            block["input"] = parsed if isinstance(parsed, dict) else arguments
        if self.citations:
            block["citations"] = [*as_objects(block.get("citations")), *self.citations]
        return block


class MessageAssembler(Assembler):
    def __init__(self, sink: ReplySink | None) -> None:
        self._sink = sink
        self._message: JsonObject = {}
        self._usage: JsonObject = {}
        self._blocks: dict[int, _Block] = {}

    def add(self, event: JsonObject) -> None:
        match event.get("type"):
            case "message_start":
                message = as_object(event.get("message"))
                self._update(message, as_object(message.get("usage")))
                for index, block in enumerate(as_objects(message.get("content"))):
                    self._start(index, block)
            case "content_block_start":
                self._start(as_count(event.get("index")), as_object(event.get("content_block")))
            case "content_block_delta":
                self._extend(as_count(event.get("index")), as_object(event.get("delta")))
            case "message_delta":
                self._update(as_object(event.get("delta")), as_object(event.get("usage")))
            case "message_stop":
                self.ended = True

    def done(self) -> None:
        """Only a proxy sends `[DONE]`, and it may do so after a reply that broke off."""
        self.ended = bool(self._message.get("stop_reason"))

    def document(self) -> JsonObject:
        if not self.ended:
            raise incomplete_stream()
        return self._message | {"content": [block.whole() for block in self._blocks.values()], "usage": self._usage}

    def _update(self, fields: JsonObject, usage: JsonObject) -> None:
        """Counts are running totals, and null is no news."""
        self._message |= {name: value for name, value in fields.items() if value is not None}
        self._usage |= {name: value for name, value in usage.items() if value is not None}

    def _start(self, index: int, block: JsonObject) -> None:
        self._blocks[index] = _Block(block)
        if self._sink is not None and block.get("type") == "tool_use":
            self._sink.tool_call(index, "", name=as_text(block.get("name")), call_id=as_text(block.get("id")))
        for name in ("text", "thinking"):
            self._tell(index, name, as_text(block.get(name)))

    def _extend(self, index: int, delta: JsonObject) -> None:
        block = self._blocks.get(index)
        if block is None:
            raise Failure("sent more of a block that it had not started", transient=True)
        if name := _FIELD_OF_DELTA.get(as_text(delta.get("type"))):
            piece = as_text(delta.get(name))
            block.pieces[name].append(piece)
            self._tell(index, name, piece)
        elif citation := as_object(delta.get("citation")):
            block.citations.append(citation)

    def _tell(self, index: int, name: str, piece: str) -> None:
        if self._sink is None or not piece:
            return
        match self._blocks[index].start.get("type"), name:
            case "text", "text":
                self._sink.text(index, piece)
            case "thinking", "thinking":
                self._sink.thinking(index, piece)
            case "tool_use", "partial_json":
                self._sink.tool_call(index, piece)
