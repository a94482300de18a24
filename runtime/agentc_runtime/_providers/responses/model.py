"""The Responses adapter."""

from collections.abc import Sequence

from agentc_runtime._core.messages import ModelMessage, ModelResponse
from agentc_runtime._core.model import ReplySink, RequestParameters
from agentc_runtime._http.documents import JsonObject
from agentc_runtime._http.events import Assembler
from agentc_runtime._http.failures import Failure
from agentc_runtime._providers.hosted import Body, HostedModel
from agentc_runtime._providers.responses.concessions import concede
from agentc_runtime._providers.responses.reply import read_reply
from agentc_runtime._providers.responses.request import build_request
from agentc_runtime._providers.responses.stream import ResponsesAssembler


class ResponsesModel(HostedModel):
    _hiding = "via_history"

    def _path(self, base_path: str) -> str:
        return f"{base_path}/responses"

    def _body(self, messages: Sequence[ModelMessage], parameters: RequestParameters, *, stream: bool) -> Body:
        body = build_request(self, self.facts, messages, parameters)
        return body | {"stream": True} if stream else body

    def _read(self, reply: JsonObject, parameters: RequestParameters) -> ModelResponse:
        return read_reply(self, reply, parameters)

    def _assembler(self, sink: ReplySink, parameters: RequestParameters) -> Assembler:
        return ResponsesAssembler(sink, parameters)

    def _recover(self, body: Body, failure: Failure, parameters: RequestParameters) -> ModelResponse | bool:
        return concede(body, failure)
