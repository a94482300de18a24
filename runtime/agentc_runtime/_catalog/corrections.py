"""The facts that a project may state about a model, over those of the table."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from agentc_runtime._catalog.facts import ModelFacts

_SPELLINGS: dict[str, dict[str, str | int]] = {
    "effort": {"off": "none", "low": "low", "medium": "medium", "high": "high"},
    "adaptive": {"off": "disabled", "low": "low", "medium": "medium", "high": "high"},
    "level": {"off": "MINIMAL", "low": "LOW", "medium": "MEDIUM", "high": "HIGH"},
    "budget": {"off": "disabled", "low": 2048, "medium": 8192, "high": 16_384},
}


def corrected(facts: ModelFacts, stated: Mapping[str, object]) -> ModelFacts:
    """The names are those of `ModelFacts`, but for `thinking`, which lists the levels that the model has."""
    changes: dict[str, Any] = dict(stated)
    if "lacks" in changes:
        changes["lacks"] = tuple(dict.fromkeys([*facts.lacks, *changes["lacks"]]))
    if "thinking" in changes:
        levels = changes.pop("thinking")
        style = facts.thinking_style or ("level" if facts.dialect == "gemini" else "effort")
        spellings = {**_SPELLINGS[style], **facts.thinking_levels}
        if style == "budget" and facts.dialect == "gemini":
            spellings["off"] = 0
        changes["thinking_style"] = style if levels else None
        changes["thinking_levels"] = {level: word for level, word in spellings.items() if level in levels}
        if not levels or "off" not in levels:
            changes.setdefault("thinks_by_default", bool(levels))
    facts = replace(facts, **changes)
    if facts.default_max_tokens and facts.max_output_tokens:
        return replace(facts, default_max_tokens=min(facts.default_max_tokens, facts.max_output_tokens))
    return facts
