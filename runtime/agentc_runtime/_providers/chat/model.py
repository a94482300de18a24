"""The Chat Completions adapter."""

from collections.abc import Sequence

from agentc_runtime._core.messages import ModelMessage, ModelResponse
from agentc_runtime._core.model import RequestParameters
from agentc_runtime._http.endpoint import Endpoint
from agentc_runtime._http.exchange import DEFAULT_TIMEOUT, post_json, with_retries
from agentc_runtime._http.failures import Failure
from agentc_runtime._providers.chat.concessions import concede
from agentc_runtime._providers.chat.reply import read_rejected_call, read_reply
from agentc_runtime._providers.chat.request import Body, Dialect, build_request
from agentc_runtime._providers.hosted import HostedModel

_COMPATIBLE = Dialect()
_OPENAI = Dialect(token_limit="max_completion_tokens", shows_schema=True)
_OPENAI_HOSTS = ("api.openai.com", ".openai.azure.com")


class ChatModel(HostedModel):
    async def request(self, messages: Sequence[ModelMessage], parameters: RequestParameters) -> ModelResponse:
        endpoint = self._endpoint()
        body = build_request(self, messages, parameters, self._dialect(endpoint))
        return await with_retries(
            lambda: self._attempt(endpoint, body, parameters),
            retries=parameters.http_retries,
            model_id=self.id,
            endpoint=endpoint,
        )

    async def _attempt(self, endpoint: Endpoint, body: Body, parameters: RequestParameters) -> ModelResponse:
        settings = parameters.settings
        while True:
            try:
                whole = {**body, **settings.get("extra_body", {})}
                reply = await post_json(endpoint, whole, settings.get("timeout", DEFAULT_TIMEOUT))
                return read_reply(self, reply, one_call=settings.get("parallel_tool_calls") is False)
            except Failure as failure:
                if failure.error.get("code") == "tool_use_failed":
                    return read_rejected_call(self, failure.error)
                if not concede(body, failure, self._dialect(endpoint)):
                    raise

    def _path(self, base_path: str) -> str:
        return f"{base_path}/chat/completions"

    def _dialect(self, endpoint: Endpoint) -> Dialect:
        return _OPENAI if endpoint.url.host.endswith(_OPENAI_HOSTS) else _COMPATIBLE
