"""The table of models. Each family is told by how it differs from an earlier one."""

import re
from dataclasses import replace
from functools import lru_cache

from agentc_runtime._catalog.facts import ModelFacts

_WORDS: dict[str, str | int] = {"low": "low", "medium": "medium", "high": "high"}
_BUDGETS: dict[str, str | int] = {"low": 2048, "medium": 8192, "high": 16_384}
_EFFORTS = {"off": "none", **_WORDS}
_SNAPSHOT = re.compile(r"(-latest|-preview|-\d{8}|-\d{4}-\d\d-\d\d|-\d\d-\d{4}|-\d\d-\d\d|-00\d)+$")


def _table(rows: dict[str, ModelFacts]) -> dict[str, ModelFacts]:
    return {name: replace(facts, known=True) for names, facts in rows.items() for name in names.split()}


_COMPATIBLE = ModelFacts(thinking_style="effort", thinking_levels=_EFFORTS)

_OPENAI = replace(_COMPATIBLE, dialect="openai", strict=True, prefers_native=True, web_search="always")
_GPT_4 = replace(_OPENAI, thinking_style=None, thinking_levels={}, context_window=128_000, max_output_tokens=16_384)
_GPT_5_1 = replace(_OPENAI, sampling_while_thinking=False, context_window=400_000, max_output_tokens=128_000)
_GPT_5 = replace(_GPT_5_1, thinking_levels=_WORDS, thinks_by_default=True)
_GPT_5_4 = replace(_GPT_5_1, context_window=1_050_000, tools_while_thinking=False, deferred_tools=True)
_GPT_5_6 = replace(_GPT_5_4, thinks_by_default=True)
_GPT_6 = replace(_GPT_5_6, max_output_tokens=None)
_GPT_6_2 = replace(_GPT_6, thinking_levels=_WORDS, caches_instructions=False)
_GPT_PRO = replace(_GPT_5, thinking_levels={"medium": "medium", "high": "high"})
_O_SERIES = replace(_GPT_5, context_window=200_000, max_output_tokens=100_000)
_OPENAI_MODELS = _table(
    {
        "gpt-4o gpt-4o-mini": _GPT_4,
        "gpt-4o-2024-05-13 gpt-4-turbo": replace(
            _GPT_4, max_output_tokens=4096, native_output=False, strict=False, web_search="never"
        ),
        "gpt-4.1 gpt-4.1-mini": replace(_GPT_4, context_window=1_000_000, max_output_tokens=32_768),
        "gpt-4.1-nano": replace(_GPT_4, context_window=1_000_000, max_output_tokens=32_768, web_search="never"),
        "o3 o3-pro o4-mini": replace(_O_SERIES, lacks=("stop",)),
        "o1": replace(_O_SERIES, web_search="never"),
        "o3-mini": replace(_O_SERIES, images=False, pdfs=False, web_search="never"),
        "gpt-5 gpt-5-mini gpt-5-nano gpt-5-codex gpt-5.1-codex": _GPT_5,
        "gpt-5.1 gpt-5.2 gpt-5.3-codex": _GPT_5_1,
        "gpt-5.2-pro": _GPT_PRO,
        "gpt-5.4": _GPT_5_4,
        "gpt-5.4-mini": replace(_GPT_5_4, context_window=400_000),
        "gpt-5.4-nano": replace(_GPT_5_4, context_window=400_000, deferred_tools=False),
        "gpt-5.4-pro gpt-5.5-pro": replace(_GPT_PRO, context_window=1_000_000, deferred_tools=True),
        "gpt-5.5": replace(_GPT_5_6, context_window=1_000_000, tools_while_thinking=True),
        "gpt-5.6 gpt-5.6-sol gpt-5.6-terra gpt-5.6-luna": _GPT_5_6,
        "gpt-6-sol gpt-6.1-terra": _GPT_6,
        "gpt-6-luna": replace(_GPT_6, lacks=("stop",)),
        "gpt-6-astra gpt-6.1-sol": replace(_GPT_6, thinking_levels=_WORDS),
        "gpt-6.2-sol gpt-6.2-astra": _GPT_6_2,
        "gpt-6.3-astra": replace(_GPT_6_2, lacks=("stop",)),
    }
)

# Other servers speak this protocol too, and know the older way to ask for thinking.
_MESSAGES = ModelFacts(
    default_max_tokens=4096,
    thinking_style="budget",
    thinking_levels={"off": "disabled", **_BUDGETS},
    lacks=("seed",),
    # Adaptive thinking allows a forced call, but the model then skips its thinking.
    forced_tools="unless thinking",
    dialect="anthropic",
)
_CLAUDE = replace(_MESSAGES, default_max_tokens=21_333, max_temperature=1, blank_stop_texts=False, web_search="always")
_CLAUDE_4 = replace(_CLAUDE, context_window=200_000, sampling_while_thinking=False, native_output=False)
_CLAUDE_4_5 = replace(
    _CLAUDE_4,
    max_output_tokens=64_000,
    temperature_with_top_p=False,
    native_output=True,
    prefers_native=True,
    strict=True,
    deferred_tools=True,
)
_CLAUDE_4_6 = replace(
    _CLAUDE_4_5,
    context_window=1_000_000,
    max_output_tokens=128_000,
    thinking_style="adaptive",
    thinking_levels={"off": "disabled", **_WORDS},
)
_CLAUDE_4_7 = replace(_CLAUDE_4_6, lacks=("seed", "temperature", "top_p"))
_CLAUDE_5 = replace(_CLAUDE_4_7, thinks_by_default=True)
_NEW_CLAUDE = replace(
    _CLAUDE, thinking_style="adaptive", thinking_levels=_CLAUDE_5.thinking_levels, forced_tools="never"
)
_CLAUDE_MODELS = _table(
    {
        "claude-sonnet-4 claude-sonnet-4-0": replace(_CLAUDE_4, max_output_tokens=64_000),
        "claude-opus-4 claude-opus-4-0": replace(_CLAUDE_4, max_output_tokens=32_000),
        "claude-opus-4-1": replace(_CLAUDE_4_5, max_output_tokens=32_000, deferred_tools=False),
        "claude-haiku-4-5 claude-sonnet-4-5 claude-opus-4-5": _CLAUDE_4_5,
        "claude-sonnet-4-6 claude-opus-4-6": _CLAUDE_4_6,
        "claude-opus-4-7 claude-opus-4-8": _CLAUDE_4_7,
        "claude-sonnet-5 claude-opus-5 claude-haiku-5-5": _CLAUDE_5,
        "claude-sonnet-5-5": replace(
            _CLAUDE_5, thinking_levels={"off": "between_tools", **_WORDS}, forced_tools="never"
        ),
        "claude-fable-5 claude-mythos-5": replace(_CLAUDE_5, thinking_levels=_WORDS),
        "claude-opus-5-5 claude-fable-5-1 claude-fable-5-2 claude-mythos-5-1 claude-mythos-5-2": replace(
            _CLAUDE_5, thinking_levels=_WORDS, forced_tools="never"
        ),
    }
)

_LEVELS: dict[str, str | int] = {"low": "LOW", "medium": "MEDIUM", "high": "HIGH"}
_GOOGLE = ModelFacts(
    thinking_style="level",
    thinking_levels={"off": "MINIMAL", **_LEVELS},
    max_stop_texts=5,
    dialect="gemini",
    web_search="always",
)
_GEMINI_3 = replace(
    _GOOGLE,
    context_window=1_000_000,
    max_output_tokens=65_536,
    thinks_by_default=True,
    prefers_native=True,
    strict=True,
)
_GEMINI_2_5 = replace(
    _GEMINI_3,
    thinking_style="budget",
    thinking_levels={"off": 0, **_BUDGETS},
    native_with_tools=False,
    web_search="alone",
)
_GEMINI_2 = replace(
    _GEMINI_2_5, max_output_tokens=8192, thinking_style=None, thinking_levels={}, thinks_by_default=False, strict=False
)
_GEMINI_MODELS = _table(
    {
        "gemini-2.0-flash": _GEMINI_2,
        "gemini-2.0-flash-lite": replace(_GEMINI_2, web_search="never"),
        "gemini-2.5-flash": _GEMINI_2_5,
        "gemini-2.5-flash-lite": replace(_GEMINI_2_5, thinks_by_default=False),
        "gemini-2.5-pro": replace(_GEMINI_2_5, thinking_levels=_BUDGETS),
        "gemini-3-flash gemini-3.5-flash gemini-3.6-flash": _GEMINI_3,
        "gemini-3.1-flash-lite gemini-3.5-flash-lite": replace(_GEMINI_3, thinks_by_default=False),
        "gemini-3-pro": replace(_GEMINI_3, thinking_levels={"low": "LOW", "high": "HIGH"}),
        "gemini-3.1-pro gemini-3.7-flash gemini-3.8-flash": replace(_GEMINI_3, thinking_levels=_LEVELS),
        "gemini-4-argon gemini-4-carbon gemini-4-hydrogen gemini-4-neon": replace(
            _GEMINI_3, context_window=1_048_576, max_output_tokens=None, thinking_levels=_LEVELS
        ),
    }
)

_DEEPSEEK = replace(_COMPATIBLE, forced_tools="unless thinking", native_output=False, pdfs=False)
_DEEPSEEK_V4 = replace(_DEEPSEEK, context_window=1_000_000, thinks_by_default=True)
_DEEPSEEK_MODELS = _table(
    {
        "deepseek-chat": _DEEPSEEK,
        "deepseek-reasoner": replace(_DEEPSEEK, thinking_levels=_WORDS, thinks_by_default=True),
        "deepseek-flash deepseek-v4-flash deepseek-v4-pro": _DEEPSEEK_V4,
    }
)

# Bedrock holds every model to the kind of schema that Claude takes.
_CONVERSE = replace(_COMPATIBLE, lacks=("seed",), max_temperature=1, blank_stop_texts=False, dialect="anthropic")

# Ollama enforces a schema for every model, but only some can call tools, and none while it is held to a schema.
_OLLAMA = replace(_COMPATIBLE, prefers_native=True, native_with_tools=False, pdfs=False, assumed_window=4096)


# These are not marked as known, which would turn the build's warnings about them into errors.
_ALWAYS_THINKING = replace(_COMPATIBLE, thinking_levels=_WORDS, thinks_by_default=True)
_GPT_5_PRO = replace(_OPENAI, prefers_native=False, thinking_levels={"high": "high"}, thinks_by_default=True)
_CLAUDE_5_6 = dict.fromkeys(("claude-opus-5-6", "claude-sonnet-5-6"), replace(_NEW_CLAUDE, context_window=1_000_000))
_MISTRAL = replace(_COMPATIBLE, thinking_levels={"off": "none", "high": "high"})
_MISTRAL_ALWAYS_THINKING = ("mistral-large-4", "mistral-large-latest")
_GEMMA = replace(_GOOGLE, thinking_style=None, thinking_levels={})
_GEMMA_4 = replace(_GOOGLE, thinking_levels={"off": "MINIMAL", "high": "HIGH"})

_RETIRED = {
    "anthropic": "claude-sonnet-4 claude-sonnet-4-0 claude-sonnet-4-5 claude-opus-4 claude-opus-4-0 claude-opus-4-1",
    "openai": "gpt-5-codex gpt-5.1-codex",
    "google": "gemini-2.0-flash gemini-2.0-flash-lite",
}


def current_models() -> list[str]:
    """Those of the tables that can still be used, as provider:name. Within a provider, the latest come first."""
    tables = {
        "anthropic": _CLAUDE_MODELS,
        "openai": _OPENAI_MODELS,
        "google": _GEMINI_MODELS,
        "deepseek": _DEEPSEEK_MODELS,
    }
    names = ((provider, name) for provider, table in tables.items() for name in reversed(table))
    return [f"{provider}:{name}" for provider, name in names if not facts_for(provider, name).retired]


@lru_cache(maxsize=256)
def facts_for(provider: str, name: str) -> ModelFacts:
    """The facts of a model, with what holds for it only at this provider."""
    facts, plain = _listed(provider, name), _SNAPSHOT.sub("", name.removeprefix("models/"))
    if plain in _RETIRED.get(provider.removesuffix("-chat"), "").split():
        facts = replace(facts, retired=True)
    if provider == "anthropic" and name.startswith("claude-"):
        facts = replace(facts, max_image_base64=10 * 2**20)
    if provider == "google" and plain == "gemini-2.5-flash":
        # The Gemini API hands this name to a later model, which refuses a budget of 0.
        facts = replace(facts, thinking_levels={"off": 128, **_BUDGETS})
    if "gpt-oss" in name:
        facts = replace(facts, reads_definitions=False)
        if provider in ("groq", "openrouter"):
            facts = replace(facts, thinking_levels=_WORDS, thinks_by_default=True)
    return facts


def _listed(provider: str, name: str) -> ModelFacts:
    """Any name has facts. Only a model's own name or a dated form of it matches: a successor may differ in anything."""
    match provider:
        case "openai":
            facts = _find(_OPENAI_MODELS, name) or _find({"gpt-5-pro": _GPT_5_PRO}, name)
            facts = facts or replace(_OPENAI, prefers_native=False)
            return replace(facts, lacks=("stop", "seed"), least_max_tokens=16, tools_while_thinking=True)
        case "openai-chat":
            return _on_chat(name)
        case "azure":
            # Its strict mode takes fewer keywords than OpenAI's.
            return replace(_on_chat(name), dialect=None, strict=False, prefers_native=False)
        case "azure-responses":
            # A deployment of any name may hold a model that has no strict mode.
            facts = replace(_listed("openai", name), dialect="azure", strict_unasked=False)
            return replace(facts, prefers_native=False, deferred_tools=False)
        case "bedrock":
            return replace(_on_bedrock(name), file_urls=False, web_search="never", deferred_tools=False)
        case "vertex" if name.startswith("claude-"):
            return replace(_claude_in_a_cloud(name.partition("@")[0]), file_urls=False)
        case "vertex":
            return _listed("google", name)
        case "anthropic":
            facts = _find(_CLAUDE_MODELS, name) or _find(_CLAUDE_5_6, name)
            return facts or (_NEW_CLAUDE if name.startswith("claude-") else _MESSAGES)
        case "google" if "gemma-" in name:
            return _GEMMA_4 if "gemma-4" in name else _GEMMA if re.search(r"gemma-[123]", name) else _GOOGLE
        case "mistral":
            return _ALWAYS_THINKING if name.startswith(_MISTRAL_ALWAYS_THINKING) else _MISTRAL
        case "google":
            return _find(_GEMINI_MODELS, name.removeprefix("models/")) or _GOOGLE
        case "deepseek":
            return _find(_DEEPSEEK_MODELS, name) or _DEEPSEEK
        case "ollama":
            return _OLLAMA
        case "openrouter":
            return replace(_on_openrouter(name), web_search="always")
        case "groq":
            return replace(_COMPATIBLE, max_stop_texts=4, max_tools=128, native_with_tools=False, pdfs=False)
    return _COMPATIBLE


def _claude_in_a_cloud(name: str) -> ModelFacts:
    """The clouds serve some models for longer than Anthropic does."""
    return _MESSAGES if name.startswith("claude-3") else _listed("anthropic", name)


def _on_bedrock(name: str) -> ModelFacts:
    """A name such as `us.anthropic.claude-haiku-4-5-20251001-v1:0`, which may also end an ARN."""
    if claude := re.search(r"anthropic\.(claude-.+?)(-v\d+)?(:\w+)*$", name):
        return _claude_in_a_cloud(claude[1])
    if "amazon.nova-2" in name:
        return replace(_CONVERSE, native_output=False, sampling_while_thinking=False)
    if "amazon.nova" in name:
        return replace(_CONVERSE, native_output=False, thinking_style=None, thinking_levels={})
    if "meta.llama" in name:
        return replace(_CONVERSE, native_output=False, thinking_style=None, thinking_levels={}, forced_tools="never")
    return replace(_CONVERSE, thinking_levels=_WORDS) if "openai.gpt-oss" in name else _CONVERSE


def _on_openrouter(name: str) -> ModelFacts:
    """A name such as `anthropic/claude-sonnet-4.6:nitro`. The router evens out most differences, but not these."""
    vendor, _, model = name.partition(":")[0].partition("/")
    if vendor not in ("anthropic", "openai", "google"):
        return _COMPATIBLE
    own = _listed(vendor, model.replace(".", "-") if vendor == "anthropic" else model)
    facts = _ALWAYS_THINKING if own.thinking_levels and "off" not in own.thinking_levels else _COMPATIBLE
    return replace(facts, forced_tools=own.forced_tools, thinks_by_default=own.thinks_by_default)


def _on_chat(name: str) -> ModelFacts:
    facts = _find(_OPENAI_MODELS, name)
    if facts is None:
        return _COMPATIBLE
    return replace(facts, max_stop_texts=4, max_tools=128, web_search="never", deferred_tools=False)


def _find(table: dict[str, ModelFacts], name: str) -> ModelFacts | None:
    return table.get(name) or table.get(_SNAPSHOT.sub("", name))
