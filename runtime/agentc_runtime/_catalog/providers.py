"""The model providers that a spec may name."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType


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
    }
)
