"""Ollama, through its Chat Completions endpoint."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast

import httpx

from agentc_runtime._http.documents import JsonObject, as_objects, as_text
from agentc_runtime._messages.errors import ModelError
from agentc_runtime._messages.model import ReplySink, RequestParameters
from agentc_runtime._messages.parts import ModelMessage, ModelRequest, ModelResponse, UserPromptPart
from agentc_runtime._providers.chat.dialect import Dialect
from agentc_runtime._providers.chat.model import ChatModel
from agentc_runtime._providers.http_model import Body

_DEFAULT_PORT = 11434
_WORD = re.compile(r"\w+")
# The server reads the same variable, where these mean every interface. Not every system can connect to them.
_LOOPBACK = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}


def parse_host(address: str) -> httpx.URL:
    """Read an address as Ollama does: any part may be missing, and 11434 is the port unless a scheme is given."""
    address = address.strip("\"' ")
    if "://" in address:
        url = httpx.URL(address)
    else:
        # With no scheme yet, httpx keeps a port of 80 instead of dropping it as the default.
        url = httpx.URL(f"//{address}")
        url = url.copy_with(scheme="http", port=url.port or _DEFAULT_PORT)
    return url.copy_with(host=_LOOPBACK.get(url.host, url.host))


def _words_in(turns: list[JsonObject]) -> int:
    texts = [as_text(turn.get("content")) for turn in turns]
    texts += [as_text(item.get("text")) for turn in turns for item in as_objects(turn.get("content"))]
    return sum(len(_WORD.findall(text)) for text in texts)


def _tokens_read(response: ModelResponse) -> int:
    """0 if the reply does not say, or is not Ollama's own."""
    return response.usage.input_tokens if response._receipt and response._receipt.fingerprint == "fp_ollama" else 0


class OllamaModel(ChatModel):
    _own_dialect = Dialect(needs_user_last=True)

    def __init__(self, provider: str, name: str, **entry: Any) -> None:
        super().__init__(provider, name, **entry)
        self.context_window = self.facts.assumed_window

    def _review(self, response: ModelResponse, messages: Sequence[ModelMessage], body: Body) -> ModelResponse:
        """Ollama drops what does not fit without a word, and this endpoint cannot set the size. Its count tells."""
        # It drops whole earlier messages, and no token holds two words.
        if 0 < (read := _tokens_read(response)) < _words_in(cast("list[JsonObject]", body["messages"])):
            raise self._cut_at(read)
        return response

    async def _ask(
        self, messages: Sequence[ModelMessage], parameters: RequestParameters, sink: ReplySink | None
    ) -> ModelResponse:
        response = await super()._ask(messages, parameters, sink)
        # It cuts one long message to the very size, which a request to a larger context may also have by chance.
        if (read := _tokens_read(response)) == self.context_window and await self._count(messages, parameters) <= read:
            raise self._cut_at(read)
        return response

    async def _count(self, messages: Sequence[ModelMessage], parameters: RequestParameters) -> int:
        """How many tokens it reads of a slightly longer request."""
        settings = parameters.settings.copy()
        settings["max_tokens"] = 1
        longer = [*messages, ModelRequest([UserPromptPart("Go on.")])]
        try:
            return _tokens_read(
                await super()._ask(longer, replace(parameters, settings=settings, http_retries=0), None)
            )
        except ModelError:
            return 0

    def _cut_at(self, read: int) -> ModelError:
        return ModelError(
            f"{self.id}: the request did not fit Ollama's context, so it read only {read:,} tokens of it. Start "
            "Ollama with a larger OLLAMA_CONTEXT_LENGTH, and give that as its context_window in agentc.toml."
        )

    def _path(self, base_path: str) -> str:
        return f"{base_path.removesuffix('/v1')}/v1/chat/completions"

    def _parse_address(self, address: str) -> httpx.URL:
        return parse_host(address)

    def _if_unreachable(self) -> str:
        return f"Start Ollama with `ollama serve`, or set {self._address_source} to where it runs."
