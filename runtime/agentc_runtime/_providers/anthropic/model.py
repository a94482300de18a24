"""The Messages adapter."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import cast

from agentc_runtime._http.documents import JsonObject, as_object, as_objects
from agentc_runtime._http.events import Assembler
from agentc_runtime._http.failures import Failure
from agentc_runtime._messages.model import ReplySink, RequestParameters
from agentc_runtime._messages.parts import ModelMessage, ModelResponse
from agentc_runtime._providers.anthropic.history import assistant_blocks, with_refusal_noted
from agentc_runtime._providers.anthropic.reply import read_reply
from agentc_runtime._providers.anthropic.request import build_request, sampling_settings
from agentc_runtime._providers.anthropic.workarounds import apply_workaround
from agentc_runtime._providers.http_model import Body, HttpModel

# A longer reply can take so long that an idle connection is dropped on the way.
_MOST_TOKENS_UNSTREAMED = 21_333


class _Unheard:
    """The sink of a reply that is streamed only to keep its connection alive."""

    def text(self, key: Hashable, delta: str) -> None: ...

    def thinking(self, key: Hashable, delta: str) -> None: ...

    def tool_call(self, key: Hashable, delta: str, *, name: str = "", call_id: str = "") -> None: ...

    def restart(self, reason: str) -> None: ...

    async def flush(self) -> None: ...


def _may_have_commentary(parameters: RequestParameters) -> bool:
    return bool(parameters.native_tools) and parameters.output_schema is not None


class _Messages(HttpModel):
    _version = "2023-06-01"
    _hiding = "deferred"

    async def request(self, messages: Sequence[ModelMessage], parameters: RequestParameters) -> ModelResponse:
        is_long = (self.facts.max_tokens(parameters.settings) or 0) > _MOST_TOKENS_UNSTREAMED
        return await self._ask(messages, parameters, _Unheard() if is_long else None)

    def _review(self, response: ModelResponse, messages: Sequence[ModelMessage], body: Body) -> ModelResponse:
        return with_refusal_noted(self, response, messages, cast("list[JsonObject]", body["messages"]))

    def _body(self, messages: Sequence[ModelMessage], parameters: RequestParameters, *, stream: bool) -> Body:
        body = build_request(self, self.facts, messages, parameters)
        return body | {"stream": True} if stream else body

    def _read(self, reply: JsonObject, parameters: RequestParameters) -> ModelResponse:
        return read_reply(self, reply, is_json=_may_have_commentary(parameters))

    def _assembler(self, sink: ReplySink, parameters: RequestParameters) -> Assembler:
        # Only the end of such a reply shows which of its text is the answer.
        from agentc_runtime._providers.anthropic.stream import MessageAssembler  # Only a stream loads it.

        return MessageAssembler(None if _may_have_commentary(parameters) else sink)

    def _recover(self, body: Body, failure: Failure, parameters: RequestParameters) -> bool:
        return apply_workaround(body, failure, parameters)

    def _continuation(self, body: Body, reply: JsonObject) -> Body | None:
        if reply.get("stop_reason") != "pause_turn":
            return None
        turns = list(cast("list[JsonObject]", body["messages"]))
        earlier = as_objects(turns.pop()["content"]) if turns and turns[-1]["role"] == "assistant" else []
        if blocks := earlier + assistant_blocks(self, read_reply(self, reply)):
            turns.append({"role": "assistant", "content": [*blocks]})
        container = as_object(reply.get("container")).get("id")
        return body | {"messages": turns} | ({"container": container} if container else {})

    def _path(self, base_path: str) -> str:
        return f"{base_path.removesuffix('/v1')}/v1/messages"

    def _constant_headers(self) -> dict[str, str]:
        return {"anthropic-version": self._version}

    def _key_headers(self, key: str) -> dict[str, str]:
        return {"x-api-key": key}


class AnthropicModel(_Messages):
    """Speaks the current version of the API, except with sampling settings, which only the one before it takes."""

    _version = "2026-10-21"

    async def _ask(
        self, messages: Sequence[ModelMessage], parameters: RequestParameters, sink: ReplySink | None
    ) -> ModelResponse:
        settings = parameters.settings
        if sampling_settings(self.facts, settings) or settings.get("extra_body", {}).keys() & {
            "temperature",
            "top_p",
            "top_k",
        }:
            return await self._earlier_version._ask(messages, parameters, sink)
        return await super()._ask(messages, parameters, sink)

    @cached_property
    def _earlier_version(self) -> _Messages:
        address = {"base_url": self._base_url, "api_key_env": self._api_key_env}
        earlier = _Messages(self.provider, self.name, price=self._pricing.price, **address)
        earlier.facts, earlier.context_window = self.facts, self.context_window
        return earlier
