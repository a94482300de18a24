"""From a model's id to the adapter that speaks its provider's protocol."""

from collections.abc import Sequence
from functools import lru_cache

from agentc_runtime._catalog import PROVIDERS
from agentc_runtime._core.errors import ModelError
from agentc_runtime._core.messages import ModelMessage, ModelResponse
from agentc_runtime._core.model import Model, RequestParameters

__all__ = ["resolve_model"]


@lru_cache(maxsize=256)
def resolve_model(model_id: str, *, base_url: str | None = None, api_key_env: str | None = None) -> Model:
    """The model for `provider:name`. It holds no state, and reads its address and key at each request."""
    provider, _, name = model_id.partition(":")
    if not provider or not name.strip():
        raise ModelError(f"{model_id!r} is not a model id. Write provider:name, such as ollama:llama3.2.")
    if provider not in PROVIDERS:
        raise ModelError(f"There is no provider {provider!r}. The providers are {', '.join(sorted(PROVIDERS))}.")

    # Each adapter is imported here, so that a process loads only the ones that it uses.
    match provider:
        case "openai-chat":
            from agentc_runtime._providers.chat.model import ChatModel

            return ChatModel(provider, name, base_url=base_url, api_key_env=api_key_env)
        case "ollama":
            from agentc_runtime._providers.ollama import OllamaModel

            return OllamaModel(provider, name, base_url=base_url, api_key_env=api_key_env)
    return _WithoutAdapter(provider, name)


class _WithoutAdapter(Model):
    """Fails only when it is asked, so that the other models in a spec's list still get their turn."""

    def __init__(self, provider: str, name: str) -> None:
        self.provider = provider
        self.name = name

    async def request(self, messages: Sequence[ModelMessage], parameters: RequestParameters) -> ModelResponse:
        raise ModelError(
            f"The provider {self.provider!r} cannot run yet. Use ollama:NAME, or openai-chat:NAME for OpenAI "
            "and any server that is compatible with it."
        )
