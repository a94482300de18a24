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
        "gpt-6-astra gpt-6.1-sol gpt-6.2-sol gpt-6.2-astra": replace(_GPT_6, thinking_levels=_WORDS),
        "gpt-6.3-astra": replace(_GPT_6, thinking_levels=_WORDS, lacks=("stop",)),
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

# Ollama enforces a schema for every model, but only some can call tools, and none while it is held to a schema.
_OLLAMA = replace(_COMPATIBLE, prefers_native=True, native_with_tools=False, pdfs=False)


@lru_cache(maxsize=256)
def facts_for(provider: str, name: str) -> ModelFacts:
    """Any name has facts. Only a model's own name or a dated form of it matches: a successor may differ in anything."""
    match provider:
        case "openai":
            facts = _find(_OPENAI_MODELS, name) or replace(_OPENAI, prefers_native=False)
            return replace(facts, lacks=("stop", "seed"), least_max_tokens=16, tools_while_thinking=True)
        case "openai-chat":
            return _on_chat(name)
        case "azure":
            # Its strict mode takes fewer keywords than OpenAI's.
            return replace(_on_chat(name), dialect=None, strict=False, prefers_native=False)
        case "anthropic":
            return _find(_CLAUDE_MODELS, name) or (_NEW_CLAUDE if name.startswith("claude-") else _MESSAGES)
        case "google":
            return _find(_GEMINI_MODELS, name.removeprefix("models/")) or _GOOGLE
        case "deepseek":
            return _find(_DEEPSEEK_MODELS, name) or _DEEPSEEK
        case "ollama":
            return _OLLAMA
        case "openrouter":
            return replace(_COMPATIBLE, web_search="always")
        case "groq":
            return replace(_COMPATIBLE, max_stop_texts=4, max_tools=128, native_with_tools=False, pdfs=False)
    return _COMPATIBLE


def _on_chat(name: str) -> ModelFacts:
    facts = _find(_OPENAI_MODELS, name)
    if facts is None:
        return _COMPATIBLE
    return replace(facts, max_stop_texts=4, max_tools=128, web_search="never", deferred_tools=False)


def _find(table: dict[str, ModelFacts], name: str) -> ModelFacts | None:
    return table.get(name) or table.get(_SNAPSHOT.sub("", name))
