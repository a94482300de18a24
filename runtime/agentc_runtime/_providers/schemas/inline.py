"""Schemas without references, for a model whose chat template leaves out `$defs`."""

from collections.abc import Mapping
from typing import Any

from agentc_runtime._providers.schemas.writer import definition_name

_MOST_COPIES = 1000
_NAMED = ("properties", "patternProperties")
_NESTED = ("items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf", "not", "if", "then", "else")


def inlined(schema: Mapping[str, Any]) -> Mapping[str, object]:
    """A type that contains itself, or that would take too many copies, keeps its references from there on."""
    definitions, copies = schema.get("$defs"), 0
    if not definitions:
        return schema

    def write(node: Any, within: tuple[str, ...]) -> Any:
        nonlocal copies
        if isinstance(node, list):
            return [write(member, within) for member in node]
        if not isinstance(node, Mapping):
            return node
        own = {key: write(value, within) if key in _NESTED else value for key, value in node.items() if key != "$defs"}
        for key in own.keys() & _NAMED:
            own[key] = {name: write(field, within) for name, field in own[key].items()}
        name = definition_name(own.get("$ref", ""))
        if not isinstance(definitions.get(name), Mapping) or name in within or copies >= _MOST_COPIES:
            return own
        copies += 1
        del own["$ref"]
        return write(definitions[name], (*within, name)) | own

    written: dict[str, object] = write(schema, ())
    return written | {"$defs": definitions} if _has_reference(written) else written


def _has_reference(node: object) -> bool:
    if isinstance(node, Mapping):
        return "$ref" in node or any(map(_has_reference, node.values()))
    return isinstance(node, list) and any(map(_has_reference, node))
