"""Giving every array the `items` that some providers demand, without changing which values fit."""

from collections.abc import Mapping
from typing import Any

from agentc_runtime._providers.schemas.writer import Node, types_of

_HOLD_SCHEMAS = frozenset(
    {"items", "prefixItems", "additionalItems", "unevaluatedItems", "contains", "anyOf", "oneOf", "allOf", "not"}
    | {"if", "then", "else", "additionalProperties", "unevaluatedProperties", "propertyNames"}
)
_NAME_SCHEMAS = frozenset({"properties", "patternProperties", "dependentSchemas", "$defs", "definitions"})


def with_items(schema: Mapping[str, Any]) -> Mapping[str, Any]:
    written = dict(schema)
    for keyword in _HOLD_SCHEMAS.intersection(schema):
        written[keyword] = _within(schema[keyword])
    for keyword in _NAME_SCHEMAS.intersection(schema):
        written[keyword] = {name: _within(child) for name, child in schema[keyword].items()}
    if "array" in types_of(written) or "prefixItems" in written:
        _set_items(written)
    return schema if written == schema else written


def _within(value: object) -> object:
    if isinstance(value, list):
        return [_within(member) for member in value]
    return with_items(value) if isinstance(value, Mapping) else value


def _set_items(array: Node) -> None:
    if isinstance(array.get("items"), list):  # A tuple, as older drafts write it.
        array["prefixItems"], array["items"] = array["items"], array.pop("additionalItems", True)
    members, rest = array.get("prefixItems", []), array.get("items", array.get("unevaluatedItems", True))
    if rest is False:
        array["maxItems"] = min(len(members), array.get("maxItems", len(members)))
    if isinstance(rest, Mapping):
        array["items"] = rest
    elif members and array.get("maxItems", len(members) + 1) <= len(members) and all(map(_is_flat, members)):
        # No item is left for this to apply to, but a host that drops `prefixItems` still learns the types.
        kinds = [member for position, member in enumerate(members) if member not in members[:position]]
        array["items"] = kinds[0] if len(kinds) == 1 else {"anyOf": kinds}
    else:
        array["items"] = {}


def _is_flat(schema: object) -> bool:
    """Repeating a schema that holds others would double its size at each level."""
    return isinstance(schema, Mapping) and _HOLD_SCHEMAS.isdisjoint(schema) and _NAME_SCHEMAS.isdisjoint(schema)
