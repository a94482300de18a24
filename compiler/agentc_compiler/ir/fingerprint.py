"""What tells whether a tool is still the one that a run paused for.

Stored pauses hold it, so it rests on what the author wrote and never on generated code.
"""

import json
from hashlib import sha256

from pydantic import JsonValue

from agentc_compiler.ir.agent import Tool

_NOTES = ("description", "examples", "title")
_NAMED_SCHEMAS = ("properties", "$defs")


def fingerprint(tool: Tool) -> str:
    """Covers the parameters and the implementation. Wording, checks, approval and the order of keys may change."""
    text = json.dumps([unordered(_without_notes(tool.schema)), tool.implementation.identity], sort_keys=True)
    return sha256(text.encode()).hexdigest()[:16]


def unordered(schema: JsonValue) -> JsonValue:
    """Equal for two schemas whose fields were written in another order."""
    if isinstance(schema, list):
        return [unordered(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    return {
        key: sorted(value, key=str) if key == "required" and isinstance(value, list) else unordered(value)
        for key, value in schema.items()
    }


def _without_notes(schema: JsonValue, *, has_names: bool = False) -> JsonValue:
    if isinstance(schema, list):
        return [_without_notes(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    kept = ((key, value) for key, value in schema.items() if has_names or key not in _NOTES)
    return {key: _without_notes(value, has_names=not has_names and key in _NAMED_SCHEMAS) for key, value in kept}
