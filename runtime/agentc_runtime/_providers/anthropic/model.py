"""The Messages adapter."""

from collections.abc import Sequence
from functools import cached_property
from typing import cast

from agentc_runtime._core.messages import ModelMessage, ModelResponse
from agentc_runtime._core.model import ReplySink, RequestParameters
from agentc_runtime._http.documents import JsonObject, as_object, as_objects
from agentc_runtime._http.events import Assembler
from agentc_runtime._http.failures import Failure
from agentc_runtime._providers.anthropic.concessions import concede
from agentc_runtime._providers.anthropic.history import assistant_blocks
from agentc_runtime._providers.anthropic.reply import read_reply
from agentc_runtime._providers.anthropic.request import build_request, sampling
from agentc_runtime._providers.anthropic.stream import MessageAssembler
from agentc_runtime._providers.hosted import Body, HostedModel


def _may_have_asides(parameters: RequestParameters) -> bool:
    return bool(parameters.native_tools) and parameters.output_schema is not None


class _Messages(HostedModel):
    _version = "2023-06-01"
    _hiding = "deferred"

    def _body(self, messages: Sequence[ModelMessage], parameters: RequestParameters, *, stream: bool) -> Body:
        body = build_request(self, self.facts, messages, parameters)
        return body | {"stream": True} if stream else body

    def _read(self, reply: JsonObject, parameters: RequestParameters) -> ModelResponse:
        return read_reply(self, reply, is_json=_may_have_asides(parameters))

    def _assembler(self, sink: ReplySink, parameters: RequestParameters) -> Assembler:
        # Only the end of such a reply shows which of its text is the answer.
        return MessageAssembler(None if _may_have_asides(parameters) else sink)

    def _recover(self, body: Body, failure: Failure, parameters: RequestParameters) -> bool:
        return concede(body, failure, parameters)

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
        if sampling(self.facts, settings) or settings.get("extra_body", {}).keys() & {"temperature", "top_p", "top_k"}:
            return await self._earlier_version._ask(messages, parameters, sink)
        return await super()._ask(messages, parameters, sink)

    @cached_property
    def _earlier_version(self) -> _Messages:
        return _Messages(self.provider, self.name, base_url=self._base_url, api_key_env=self._api_key_env)
