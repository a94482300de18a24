"""From the chunks of a streamed reply to the body of a whole one."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import partial

from pydantic import JsonValue

from agentc_runtime._http.documents import JsonObject, as_object, as_objects, as_text
from agentc_runtime._http.events import Assembler
from agentc_runtime._http.failures import incomplete_stream, reported_failure
from agentc_runtime._messages.model import ReplySink
from agentc_runtime._providers.chat.call_pieces import Call, CallPieces
from agentc_runtime._providers.chat.inline_thinking import InlineThinking
from agentc_runtime._providers.chat.reply import REASONING_FIELDS, detail_text, signatures, thinking_text


@dataclass(slots=True)
class _Detail:
    """An item of `reasoning_details`. Its text comes in pieces, and its signature after them."""

    fields: JsonObject = field(default_factory=dict)
    texts: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def continues_in(self, piece: JsonObject) -> bool:
        same_item = all(piece.get(name) == self.fields.get(name) for name in ("type", "index"))
        return same_item and "data" not in piece and not self.fields.get("signature")

    def add(self, piece: JsonObject) -> None:
        for name, value in piece.items():
            if name in ("text", "summary") and isinstance(value, str):
                self.texts[name].append(value)
            elif value or name not in self.fields:
                self.fields[name] = value

    def document(self) -> JsonObject:
        return self.fields | {name: "".join(pieces) for name, pieces in self.texts.items()}


class ChatAssembler(Assembler):
    """With `one_call`, the sink hears only of the first tool call, which is all that the reader keeps."""

    def __init__(self, sink: ReplySink, *, one_call: bool) -> None:
        self._sink = sink
        self._inline = InlineThinking(sink)
        self._texts: defaultdict[str, list[str]] = defaultdict(list)
        self._listed_thinking: list[JsonValue] = []
        self._annotations: list[JsonValue] = []
        self._details: list[_Detail] = []
        self._calls = CallPieces(partial(_tell_call, sink, self._inline, one_call))
        self._signed: JsonObject = {}
        self._finish = ""
        self._usage: JsonValue = None
        self._has_choice = False
        self._labels: JsonObject = {}

    def add(self, event: JsonObject) -> None:
        self._usage = event.get("usage") or as_object(event.get("x_groq")).get("usage") or self._usage
        if not self._has_choice:
            self._labels |= {name: event[name] for name in ("id", "model", "system_fingerprint") if event.get(name)}
        if "choices" not in event and event.get("message"):
            raise reported_failure(event)
        for choice in as_objects(event.get("choices")):
            if choice.get("error"):
                raise reported_failure(choice)
            if not choice.get("index"):
                self._has_choice = True
                self._finish = as_text(choice.get("finish_reason")) or self._finish
                self._add_delta(as_object(choice.get("delta")))

    def document(self) -> JsonObject:
        # Some hosts send no finish reason, and others no [DONE].
        if not (self._finish or (self.ended and self._has_choice)):
            raise incomplete_stream()
        self._inline.close()
        message: JsonObject = {name: "".join(pieces) for name, pieces in self._texts.items()}
        if self._listed_thinking:
            message["content"] = [*self._listed_thinking, {"text": message.get("content")}]
        message["reasoning_details"] = [detail.document() for detail in self._details]
        message["annotations"] = self._annotations
        message["tool_calls"] = [*self._calls.finish()]
        choice: JsonObject = {"message": self._signed | message, "finish_reason": self._finish}
        return {**self._labels, "choices": [choice], "usage": self._usage}

    def _add_delta(self, delta: JsonObject) -> None:
        self._add_reasoning(delta)
        self._add_content(delta.get("content"))
        self._annotations += as_objects(delta.get("annotations"))
        if refusal := as_text(delta.get("refusal")):
            self._texts["refusal"].append(refusal)
            self._sink.text("refusal", refusal)
        for piece in as_objects(delta.get("tool_calls")):
            self._calls.add(piece)
        self._signed |= signatures(delta) or {}

    def _add_reasoning(self, delta: JsonObject) -> None:
        """A host may send the same reasoning in several fields, and it is told once."""
        told = ""
        for name in REASONING_FIELDS:
            if isinstance(text := delta.get(name), str):
                self._texts[name].append(text)
                told = told or text
        details = as_objects(delta.get("reasoning_details"))
        for piece in details:
            if not (self._details and self._details[-1].continues_in(piece)):
                self._details.append(_Detail())
            self._details[-1].add(piece)
        if told := told or "".join(map(detail_text, details)):
            self._inline.has_reasoning = True
            self._sink.thinking("reasoning", told)

    def _add_content(self, content: JsonValue) -> None:
        if text := as_text(content):
            self._texts["content"].append(text)
            self._inline.add(text)
        for item in as_objects(content):
            if "thinking" in item:
                self._listed_thinking.append(item)
                self._inline.has_reasoning = True
                self._sink.thinking("thinking", thinking_text(item))
            else:
                self._add_content(as_text(item.get("text")))


def _tell_call(sink: ReplySink, inline: InlineThinking, one_call: bool, call: Call, arguments: str) -> None:
    """Not a method: the assembler would refer to itself, and keep its run in memory."""
    if call.position == 0 or not one_call:
        inline.close()
        sink.tool_call(call.position, arguments, name=call.name, call_id=call.id)
