"""The Chat Completions adapter."""

from collections.abc import Sequence
from typing import ClassVar

from agentc_runtime._core.messages import ModelMessage, ModelResponse
from agentc_runtime._core.model import ReplySink, RequestParameters
from agentc_runtime._http.documents import JsonObject
from agentc_runtime._http.events import Assembler
from agentc_runtime._http.failures import Failure
from agentc_runtime._providers.chat.concessions import concede
from agentc_runtime._providers.chat.dialect import Dialect
from agentc_runtime._providers.chat.reply import read_rejected_call, read_reply
from agentc_runtime._providers.chat.request import build_request
from agentc_runtime._providers.chat.stream import ChatAssembler
from agentc_runtime._providers.common import wants_one_call
from agentc_runtime._providers.hosted import Body, HostedModel

_COMPATIBLE = Dialect()
OPENAI = Dialect(token_limit="max_completion_tokens", shows_schema=True)
_OPENAI_HOSTS = ("api.openai.com", ".openai.azure.com")


class ChatModel(HostedModel):
    _own_dialect: ClassVar[Dialect | None] = None

    def _body(self, messages: Sequence[ModelMessage], parameters: RequestParameters, *, stream: bool) -> Body:
        dialect = self._dialect()
        body = build_request(self, messages, parameters, dialect)
        if stream:
            body["stream"] = True
            if dialect.stream_options:
                body["stream_options"] = {"include_usage": True}
        return body

    def _read(self, reply: JsonObject, parameters: RequestParameters) -> ModelResponse:
        return read_reply(self, reply, one_call=wants_one_call(parameters))

    def _assembler(self, sink: ReplySink, parameters: RequestParameters) -> Assembler:
        return ChatAssembler(sink, one_call=wants_one_call(parameters))

    def _recover(self, body: Body, failure: Failure, parameters: RequestParameters) -> ModelResponse | bool:
        if failure.error.get("code") == "tool_use_failed":
            return read_rejected_call(self, failure.error)
        return concede(body, failure, self._dialect())

    def _path(self, base_path: str) -> str:
        return f"{base_path}/chat/completions"

    def _dialect(self) -> Dialect:
        return self._own_dialect or (OPENAI if self._endpoint().url.host.endswith(_OPENAI_HOSTS) else _COMPATIBLE)
