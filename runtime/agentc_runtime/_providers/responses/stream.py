"""From the events of a stream to the body of a whole reply."""

from agentc_runtime._http.documents import JsonObject, as_count, as_object, as_objects, as_text
from agentc_runtime._http.events import Assembler
from agentc_runtime._http.failures import incomplete_stream
from agentc_runtime._messages.model import ReplySink, RequestParameters
from agentc_runtime._providers.common import wants_one_call
from agentc_runtime._providers.responses.reply import PARAGRAPH_BREAK, is_commentary


class ResponsesAssembler(Assembler):
    """The deltas are only passed on: finished items, and the last event, say everything again."""

    def __init__(self, sink: ReplySink, parameters: RequestParameters) -> None:
        self._sink = sink
        self._parameters = parameters
        self._calls: set[int | str] = set()
        self._commentary: set[int | str] = set()
        self._paragraphs: dict[int | str, object] = {}
        self._finished: list[JsonObject] = []
        self._reply: JsonObject | None = None

    def add(self, event: JsonObject) -> None:
        key, delta = _key(event), as_text(event.get("delta"))
        match kind := as_text(event.get("type")).removeprefix("response."):
            case "output_text.delta" | "refusal.delta":
                (self._sink.thinking if key in self._commentary else self._sink.text)(key, delta)
            case "function_call_arguments.delta" if key in self._calls:
                self._sink.tool_call(key, delta)
            case "reasoning_summary_text.delta" | "reasoning_text.delta" if delta:
                paragraph = (event.get("summary_index"), event.get("content_index"))
                is_new = self._paragraphs.get(key, paragraph) != paragraph
                self._paragraphs[key] = paragraph
                self._sink.thinking(key, PARAGRAPH_BREAK + delta if is_new else delta)
            case "output_item.added":
                self._start(key, as_object(event.get("item")))
            case "output_item.done":
                self._finished.append(event)
            case "completed" | "incomplete" | "failed":
                self._reply = {"status": kind} | as_object(event.get("response"))
                self.ended = True

    def document(self) -> JsonObject:
        if self._reply is None:
            raise incomplete_stream()
        in_order = sorted(self._finished, key=lambda event: as_count(event.get("output_index")))
        finished = [as_object(event.get("item")) for event in in_order]
        # Finished items have the encrypted reasoning to send back, but one that was cut off may be only in the reply.
        if len(finished) >= len(as_objects(self._reply.get("output"))):
            self._reply["output"] = [*finished]
        return self._reply

    def _start(self, key: int | str, item: JsonObject) -> None:
        if is_commentary(item, self._parameters):
            self._commentary.add(key)
        is_surplus = self._calls and wants_one_call(self._parameters)
        if item.get("type") == "function_call" and not is_surplus:
            self._calls.add(key)
            self._sink.tool_call(key, "", name=as_text(item.get("name")), call_id=as_text(item.get("call_id")))


def _key(event: JsonObject) -> int | str:
    """Which item an event is about. llama.cpp does not number them, and may give a call no id but its `call_id`."""
    if isinstance(index := event.get("output_index"), int):
        return index
    item = as_object(event.get("item"))
    return as_text(event.get("item_id") or item.get("id") or item.get("call_id"))
