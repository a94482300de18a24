"""The Chat Completions adapter."""

from collections.abc import Sequence
from typing import ClassVar

from agentc_runtime._http.documents import JsonObject
from agentc_runtime._http.events import Assembler
from agentc_runtime._http.failures import Failure
from agentc_runtime._messages.model import ReplySink, RequestParameters
from agentc_runtime._messages.parts import ModelMessage, ModelResponse
from agentc_runtime._providers.chat.dialect import Dialect
from agentc_runtime._providers.chat.reply import read_rejected_call, read_reply
from agentc_runtime._providers.chat.request import build_request
from agentc_runtime._providers.chat.workarounds import apply_workaround
from agentc_runtime._providers.common import wants_one_call
from agentc_runtime._providers.http_model import Body, HttpModel

_COMPATIBLE = Dialect()
OPENAI = Dialect(token_limit="max_completion_tokens", shows_schema=True, needs_items=True)
_OPENAI_HOSTS = ("api.openai.com", ".openai.azure.com")


class ChatModel(HttpModel):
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
        from agentc_runtime._providers.chat.stream import ChatAssembler  # Only a stream loads it.

        return ChatAssembler(sink, one_call=wants_one_call(parameters))

    def _recover(self, body: Body, failure: Failure, parameters: RequestParameters) -> ModelResponse | bool:
        if failure.error.get("code") == "tool_use_failed":
            return read_rejected_call(self, failure.error)
        return apply_workaround(body, failure, self._dialect())

    def _path(self, base_path: str) -> str:
        return f"{base_path}/chat/completions"

    def _dialect(self) -> Dialect:
        return self._own_dialect or (OPENAI if self._endpoint().url.host.endswith(_OPENAI_HOSTS) else _COMPATIBLE)
