"""Tells whether a tool still takes and gives what was recorded."""

import hashlib
import json
from collections.abc import Mapping

from pydantic import JsonValue

SCHEMA_KEYS = ("inputSchema", "outputSchema")

_WORDING = {"description": str, "title": str, "$comment": str, "examples": list}
_DATA = ("const", "default", "enum")
_BY_NAME = ("properties", "patternProperties", "$defs", "definitions", "dependentSchemas", "dependencies")


def fingerprint(tool: Mapping[str, JsonValue]) -> str:
    """Leaves wording out, since some servers describe a tool by the machine or the day that they run on."""
    schemas = [ordered(tool.get(key), wording=False) for key in SCHEMA_KEYS]
    return hashlib.sha256(json.dumps(schemas, sort_keys=True).encode()).hexdigest()[:16]


def ordered(schema: JsonValue, *, wording: bool = True) -> JsonValue:
    """The schema with `required` sorted, which a server may list in another order each time."""
    if isinstance(schema, list):
        return [ordered(item, wording=wording) for item in schema]
    if not isinstance(schema, dict):
        return schema
    result: dict[str, JsonValue] = {}
    for key, value in schema.items():
        if key == "required" and isinstance(value, list):
            result[key] = sorted(value, key=str)
        elif key in _BY_NAME and isinstance(value, dict):
            result[key] = {name: ordered(inner, wording=wording) for name, inner in value.items()}
        elif key in _DATA:
            result[key] = value
        elif wording or not isinstance(value, _WORDING.get(key, ())):
            result[key] = ordered(value, wording=wording)
    return result
