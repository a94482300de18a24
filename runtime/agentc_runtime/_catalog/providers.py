"""The model providers that a spec may name."""

from collections.abc import Mapping
from functools import lru_cache
from types import MappingProxyType
from urllib.parse import urlsplit

from agentc_runtime._dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Provider:
    """Where a provider lives. The variables are those that its vendor's SDK reads."""

    base_url: str | None
    """The default address, in the form that `base_url_env` takes. None where every customer has their own."""
    base_url_env: str | None
    api_key_envs: tuple[str, ...]
    """The first of these that is set holds the key."""
    needs_key: bool = True
    """Whether the default address refuses requests without a key."""
    extra: str | None = None
    """The extra that signs in to its cloud."""
    place_envs: tuple[str, ...] = ()
    """The variables that say where in its cloud it is, from which its address is worked out."""


PROVIDERS: Mapping[str, Provider] = MappingProxyType(
    {
        "openai": Provider("https://api.openai.com/v1", "OPENAI_BASE_URL", ("OPENAI_API_KEY",)),
        "openai-chat": Provider("https://api.openai.com/v1", "OPENAI_BASE_URL", ("OPENAI_API_KEY",)),
        "anthropic": Provider("https://api.anthropic.com", "ANTHROPIC_BASE_URL", ("ANTHROPIC_API_KEY",)),
        "google": Provider(
            "https://generativelanguage.googleapis.com",
            "GOOGLE_GEMINI_BASE_URL",
            ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
        ),
        "ollama": Provider("http://127.0.0.1:11434", "OLLAMA_HOST", ("OLLAMA_API_KEY",), needs_key=False),
        "openrouter": Provider("https://openrouter.ai/api/v1", None, ("OPENROUTER_API_KEY",)),
        "groq": Provider("https://api.groq.com", "GROQ_BASE_URL", ("GROQ_API_KEY",)),
        "deepseek": Provider("https://api.deepseek.com", None, ("DEEPSEEK_API_KEY",)),
        "mistral": Provider("https://api.mistral.ai", None, ("MISTRAL_API_KEY",)),
        "azure": Provider(None, "AZURE_OPENAI_ENDPOINT", ("AZURE_OPENAI_API_KEY",)),
        "azure-responses": Provider(
            None, "AZURE_OPENAI_ENDPOINT", ("AZURE_OPENAI_API_KEY",), needs_key=False, extra="azure"
        ),
        "bedrock": Provider(
            None,
            "AWS_ENDPOINT_URL_BEDROCK_RUNTIME",
            ("AWS_BEARER_TOKEN_BEDROCK",),
            needs_key=False,
            extra="bedrock",
            place_envs=("AWS_REGION",),
        ),
        "vertex": Provider(
            None, "GOOGLE_VERTEX_BASE_URL", (), needs_key=False, extra="vertex", place_envs=("GOOGLE_CLOUD_PROJECT",)
        ),
    }
)

_CLOUD_VENDORS = {"bedrock": "aws", "vertex": "google"}


@lru_cache(maxsize=256)
def vendor_of(provider: str, base_url: str | None) -> str | None:
    """Whose listed prices apply. On Azure, Ollama or anyone else's server, a model's name says nothing of its price."""
    if provider in _CLOUD_VENDORS and not base_url:
        return _CLOUD_VENDORS[provider]
    host = urlsplit(base_url or PROVIDERS[provider].base_url or "").hostname
    hosts = {urlsplit(each.base_url).hostname: name for name, each in PROVIDERS.items() if each.base_url}
    vendor = hosts.get(host)
    return None if vendor in (None, "ollama") else "openai" if vendor == "openai-chat" else vendor
