"""The Responses adapter."""

from collections.abc import Sequence

from agentc_runtime._http.documents import JsonObject, as_object, as_objects
from agentc_runtime._http.events import Assembler
from agentc_runtime._http.failures import Failure
from agentc_runtime._messages.model import ReplySink, RequestParameters
from agentc_runtime._messages.parts import ModelMessage, ModelResponse
from agentc_runtime._providers.http_model import Body, HttpModel
from agentc_runtime._providers.responses.reply import read_reply
from agentc_runtime._providers.responses.request import build_request
from agentc_runtime._providers.responses.workarounds import apply_workaround


class ResponsesModel(HttpModel):
    _hiding = "via_history"

    def _path(self, base_path: str) -> str:
        return f"{base_path}/responses"

    def _body(self, messages: Sequence[ModelMessage], parameters: RequestParameters, *, stream: bool) -> Body:
        body = build_request(self, self.facts, messages, parameters)
        return body | {"stream": True} if stream else body

    def _read(self, reply: JsonObject, parameters: RequestParameters) -> ModelResponse:
        return read_reply(self, reply, parameters)

    def _assembler(self, sink: ReplySink, parameters: RequestParameters) -> Assembler:
        from agentc_runtime._providers.responses.stream import ResponsesAssembler  # Only a stream loads it.

        return ResponsesAssembler(sink, parameters)

    def _searches(self, reply: JsonObject) -> int:
        """Opening a page, or looking within one, is not billed."""
        calls = (item for item in as_objects(reply.get("output")) if item.get("type") == "web_search_call")
        return sum(as_object(call.get("action")).get("type", "search") == "search" for call in calls)

    def _recover(self, body: Body, failure: Failure, parameters: RequestParameters) -> ModelResponse | bool:
        return apply_workaround(body, failure)
