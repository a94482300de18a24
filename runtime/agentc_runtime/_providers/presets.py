"""Hosts that speak Chat Completions, each in a way of its own."""

import os
from urllib.parse import quote

from agentc_runtime._providers.chat.dialect import Dialect
from agentc_runtime._providers.chat.model import OPENAI, ChatModel

_AZURE_API_VERSION = "2025-04-01-preview"


class OpenRouterModel(ChatModel):
    _own_dialect = Dialect(
        thinking="reasoning",
        cache="cache_control",
        documents="file_or_url",
        search_tool="openrouter:web_search",
        needs_items=True,
        needs_user_last=True,
    )


class DeepSeekModel(ChatModel):
    _own_dialect = Dialect(thinking="switch", cache=None, demands_reasoning=True, needs_user_last=True)


class GroqModel(ChatModel):
    _own_dialect = Dialect(token_limit="max_completion_tokens", cache=None, stream_options=False, needs_user_last=True)

    def _path(self, base_path: str) -> str:
        return f"{base_path.removesuffix('/openai/v1')}/openai/v1/chat/completions"


class MistralModel(ChatModel):
    _own_dialect = Dialect(
        seed="random_seed",
        stream_options=False,
        documents="document_url",
        short_call_ids=True,
        strict_turns=True,
        needs_user_last=True,
    )

    def _path(self, base_path: str) -> str:
        return f"{base_path.removesuffix('/v1')}/v1/chat/completions"


class AzureModel(ChatModel):
    """The model's name is that of a deployment."""

    _own_dialect = OPENAI

    def _path(self, base_path: str) -> str:
        if base_path.endswith("/openai/v1"):
            return f"{base_path}/chat/completions"
        resource = base_path.partition("/openai/")[0].removesuffix("/openai")
        version = quote(os.environ.get("OPENAI_API_VERSION", "").strip() or _AZURE_API_VERSION, safe="")
        return f"{resource}/openai/deployments/{quote(self.name, safe='')}/chat/completions?api-version={version}"

    def _key_headers(self, key: str) -> dict[str, str]:
        return {"api-key": key}
