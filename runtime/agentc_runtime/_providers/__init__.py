"""From a model's id to the adapter that speaks its provider's protocol."""

from collections.abc import Callable
from functools import lru_cache
from importlib import import_module
from typing import TYPE_CHECKING

import agentc_runtime._http  # noqa: F401 (before httpx)
from agentc_runtime._catalog import PROVIDERS
from agentc_runtime._messages.cost import Price
from agentc_runtime._messages.errors import ModelError
from agentc_runtime._messages.model import Model

if TYPE_CHECKING:
    from agentc_runtime._providers.http_model import HttpModel

__all__ = ["resolve_model"]

# Named and not imported, so that a process loads only the adapters that it uses.
_ADAPTERS = {
    "openai": ("responses.model", "ResponsesModel"),
    "anthropic": ("anthropic.model", "AnthropicModel"),
    "google": ("gemini.model", "GeminiModel"),
    "openai-chat": ("chat.model", "ChatModel"),
    "ollama": ("ollama", "OllamaModel"),
    "openrouter": ("presets", "OpenRouterModel"),
    "groq": ("presets", "GroqModel"),
    "deepseek": ("presets", "DeepSeekModel"),
    "mistral": ("presets", "MistralModel"),
    "azure": ("presets", "AzureModel"),
    "azure-responses": ("azure", "AzureResponsesModel"),
    "bedrock": ("bedrock.model", "BedrockModel"),
    "vertex": ("vertex", "vertex_model"),
}


@lru_cache(maxsize=256)
def resolve_model(
    model_id: str,
    *,
    base_url: str | None = None,
    api_key_env: str | None = None,
    price: Price | None = None,
    facts: tuple[tuple[str, object], ...] = (),
) -> Model:
    """The model for `provider:name`. It holds no state, and reads its address and key at each request."""
    provider, _, name = model_id.partition(":")
    if not provider or not name.strip():
        raise ModelError(f"{model_id!r} is not a model id. Write provider:name, such as ollama:llama3.2.")
    if provider not in PROVIDERS:
        raise ModelError(f"There is no provider {provider!r}. The providers are {', '.join(sorted(PROVIDERS))}.")
    module, class_name = _ADAPTERS[provider]
    adapter: Callable[..., HttpModel] = getattr(import_module(f"{__name__}.{module}"), class_name)
    model = adapter(provider, name, base_url=base_url, api_key_env=api_key_env, price=price)
    if facts:
        model._correct(dict(facts))
    return model
