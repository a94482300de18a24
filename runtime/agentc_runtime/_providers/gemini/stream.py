"""From the events of a stream to the body of a whole reply."""

from pydantic import JsonValue

from agentc_runtime._http.documents import JsonObject, as_object, as_objects
from agentc_runtime._http.events import Assembler
from agentc_runtime._http.failures import incomplete_stream
from agentc_runtime._messages.model import ReplySink
from agentc_runtime._messages.parts import TextPart, ThinkingPart, ToolCallPart
from agentc_runtime._providers.gemini.parts import PartMerger
from agentc_runtime._providers.gemini.reply import block_reason, first_candidate, pieces, read_part


class GeminiAssembler(Assembler):
    """Each event is a reply of its own, with the next pieces and the latest counts. None marks the end."""

    def __init__(self, sink: ReplySink, *, one_call: bool) -> None:
        self._sink = sink
        self._runs = PartMerger(one_call=one_call)
        self._reply: JsonObject = {}
        self._candidate: JsonObject = {}
        self._usage: JsonObject = {}
        self._grounding: dict[str, list[JsonValue]] = {"groundingChunks": [], "groundingSupports": []}

    def add(self, event: JsonObject) -> None:
        candidate = first_candidate(event)
        self._reply |= event
        self._candidate |= candidate
        self._usage |= as_object(event.get("usageMetadata"))
        # An event lists only the pages that are new, and its supports count them from the first event on.
        for name, listed in self._grounding.items():
            listed += as_objects(as_object(candidate.get("groundingMetadata")).get(name))
        for piece in pieces(candidate):
            if (position := self._runs.add(piece)) is not None:
                self._tell(position, piece)

    def document(self) -> JsonObject:
        if not (self._candidate.get("finishReason") or block_reason(self._reply)):
            raise incomplete_stream()
        self._candidate["content"] = {"parts": [*self._runs.parts()]}
        self._candidate["groundingMetadata"] = {**self._grounding}
        return self._reply | {"candidates": [self._candidate], "usageMetadata": self._usage}

    def _tell(self, position: int, piece: JsonObject) -> None:
        match read_part(piece):
            case TextPart(text):
                self._sink.text(position, text)
            case ThinkingPart(text):
                self._sink.thinking(position, text)
            case ToolCallPart() as call:
                self._sink.tool_call(position, call.args_as_json(), name=call.tool_name, call_id=call.tool_call_id)
