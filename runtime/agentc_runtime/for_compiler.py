"""All that the compiler takes from the runtime, so that a build judges a spec by the rules that a run follows.

This is no public interface: it changes with the compiler that it ships with.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from agentc_runtime._catalog import PROVIDERS, ModelFacts, current_models, facts_for
from agentc_runtime._catalog.corrections import corrected
from agentc_runtime._messages.cost import Price
from agentc_runtime._providers.pricing import Pricing
from agentc_runtime._providers.schemas import translate, why_not_all_strict, why_not_strict
from agentc_runtime._values.formats import DATE_PARTS, PATTERN_PIECE, TIME_PARTS
from agentc_runtime._values.problems import InvalidValue
from agentc_runtime._values.schema_validator import NO_FRACTION, Validator, compile_schema, matcher, message_with_path

if TYPE_CHECKING:
    from agentc_runtime._host.serving.settings import AgentFacts, InvalidSettings, ServeSettings
    from agentc_runtime._sql import read_schema
    from agentc_runtime._sql.model import (
        CheckedQuery,
        Column,
        ParameterUse,
        Place,
        Problem,
        Schema,
        SqlType,
        Table,
        Token,
        Value,
    )
    from agentc_runtime._tools.mcp.schemas import fingerprint
    from agentc_runtime._tools.mcp.servers import McpError
    from agentc_runtime._tools.mcp.survey import list_tools
    from agentc_runtime._tools.search.folder import DOCUMENT_SUFFIXES, is_left_out, matches
else:
    _LAZY = {
        **dict.fromkeys(("AgentFacts", "InvalidSettings", "ServeSettings"), "_host.serving.settings"),
        "read_schema": "_sql",
        **dict.fromkeys(
            (
                "CheckedQuery",
                "Column",
                "ParameterUse",
                "Place",
                "Problem",
                "Schema",
                "SqlType",
                "Table",
                "Token",
                "Value",
            ),
            "_sql.model",
        ),
        "fingerprint": "_tools.mcp.schemas",
        "McpError": "_tools.mcp.servers",
        "list_tools": "_tools.mcp.survey",
        **dict.fromkeys(("DOCUMENT_SUFFIXES", "is_left_out", "matches"), "_tools.search.folder"),
    }

    def __getattr__(name: str) -> object:
        """Few builds need these, and they are slow to import."""
        if name not in _LAZY:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"agentc_runtime.{_LAZY[name]}"), name)


__all__ = [
    "DATE_PARTS",
    "DOCUMENT_SUFFIXES",
    "NO_FRACTION",
    "PATTERN_PIECE",
    "PROVIDERS",
    "TIME_PARTS",
    "AgentFacts",
    "CheckedQuery",
    "Column",
    "InvalidSettings",
    "InvalidValue",
    "McpError",
    "ModelFacts",
    "ParameterUse",
    "Place",
    "Price",
    "Pricing",
    "Problem",
    "Schema",
    "ServeSettings",
    "SqlType",
    "Table",
    "Token",
    "Validator",
    "Value",
    "compile_schema",
    "corrected",
    "current_models",
    "facts_for",
    "fingerprint",
    "is_left_out",
    "list_tools",
    "matcher",
    "matches",
    "message_with_path",
    "read_schema",
    "translate",
    "why_not_all_strict",
    "why_not_strict",
]
