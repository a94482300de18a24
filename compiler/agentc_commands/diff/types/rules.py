"""The rules of a JSON Schema that types cannot express."""

from collections import deque
from urllib.parse import unquote

from pydantic import JsonValue

from agentc_compiler.ir.types import JsonObject

_LOWER_BOUNDS = {"exclusiveMinimum", "minProperties", "minContains"}
_UPPER_BOUNDS = {"exclusiveMaximum", "maxProperties", "maxContains"}
_RULES = {
    *_LOWER_BOUNDS,
    *_UPPER_BOUNDS,
    *("multipleOf", "format", "uniqueItems", "contains", "prefixItems", "not", "if", "then", "else"),
    *("propertyNames", "patternProperties", "dependentRequired", "dependentSchemas"),
    *("unevaluatedProperties", "unevaluatedItems"),
}


def rules(schema: JsonObject | None) -> dict[tuple[str, str], JsonValue]:
    """By the path of the value, as `pairs` gives it, and the keyword."""
    found: dict[tuple[str, str], JsonValue] = {}
    definitions = (schema or {}).get("$defs")
    pending: deque[tuple[str, JsonValue]] = deque([("", schema)])
    followed = set()
    while pending:
        path, part = pending.popleft()
        for keyword, value in sorted(part.items()) if isinstance(part, dict) else ():
            if keyword in _RULES:
                found[path, keyword] = value
            elif keyword == "properties" and isinstance(value, dict):
                pending += ((f"{path}.{name}", inner) for name, inner in sorted(value.items()))
            elif keyword in ("items", "additionalProperties"):
                pending.append((f"{path}[]", value))
            elif keyword in ("allOf", "anyOf", "oneOf") and isinstance(value, list):
                pending += ((path, inner) for inner in value)
            elif keyword == "$ref" and isinstance(definitions, dict) and value not in followed:
                followed.add(value)
                pending.append((path, definitions.get(unquote(str(value).removeprefix("#/$defs/")))))
    return found


def may_refuse_more(keyword: str, old: JsonValue, new: JsonValue) -> bool:
    """True where that cannot be told."""
    if isinstance(old, int | float) and isinstance(new, int | float):
        if keyword in _LOWER_BOUNDS | _UPPER_BOUNDS:
            return new > old if keyword in _LOWER_BOUNDS else new < old
        if keyword == "multipleOf":
            return old % new != 0
    return new != old and (keyword, new) != ("uniqueItems", False)
