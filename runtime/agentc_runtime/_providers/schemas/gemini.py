"""Gemini's dialect, which has maps and free JSON but few constraints."""

from collections.abc import Mapping
from typing import Any

from agentc_runtime._providers.schemas.writer import (
    STRUCTURAL,
    Node,
    Writer,
    has_cycle,
    pop_allowed_values,
    types_of,
    with_dropped_keywords_described,
)

_KEPT = ("type", "description", "required", "minItems", "maxItems", "minimum", "maximum")
_FORMATS = frozenset({"date-time", "date", "time"})


class GeminiWriter(Writer):
    """Always gives a schema. `unsupported` then says why the model must not be held to it, if so."""

    unsupported: str | None = None

    def document(self) -> Node:
        written = super().document()
        if has_cycle(written, through_optional=False):
            self.unsupported = "a type that contains itself through a required field"
        return written

    def _write(self, schema: Mapping[str, Any] | bool) -> Node:
        if isinstance(schema, bool):
            return {} if schema else self._write({"not": {}})
        if structural := STRUCTURAL.intersection(schema) - {"prefixItems"}:
            self.unsupported = f"the keyword '{min(structural)}'"
        rest = dict(schema)
        written = self._values(rest) if "enum" in rest or "const" in rest else {}
        written |= {key: rest.pop(key) for key in _KEPT if key in rest}
        if rest.get("format") in _FORMATS:
            written["format"] = rest.pop("format")
        written |= self._children(rest)
        name = self._target(rest["$ref"]) if "$ref" in rest and "anyOf" not in written else None
        if name is not None:
            del rest["$ref"]
            reference = {"$ref": self._reference(name)}
            # A reference may have nothing beside it.
            written = with_dropped_keywords_described(written, rest)
            return written | {"anyOf": [reference]} if written else reference
        if "$ref" in rest or "oneOf" in rest:
            self.unsupported = "several choices of type for one value"
        return with_dropped_keywords_described(written, rest)

    def _values(self, rest: Node) -> Node:
        choice = pop_allowed_values(rest)
        if choice["enum"] and {"string", "integer", "number"}.issuperset(types_of(choice)):
            return choice
        rest["enum"] = choice["enum"]
        return {"type": choice["type"]} if choice["enum"] else {}

    def _children(self, rest: Node) -> Node:
        written: Node = {}
        if "properties" in rest:
            written["properties"] = {name: self._write(field) for name, field in rest.pop("properties").items()}
        # Without the patterns, `additionalProperties` would also apply to the fields that they allow.
        if "additionalProperties" in rest and "patternProperties" not in rest:
            others = rest.pop("additionalProperties")
            written["additionalProperties"] = others if isinstance(others, bool) else self._write(others)
        if "prefixItems" in rest:
            written["prefixItems"] = [self._write(item) for item in rest.pop("prefixItems")]
        if "items" in rest:
            written["items"] = self._write(rest.pop("items"))
        if "anyOf" in rest:
            written["anyOf"] = [self._write(member) for member in rest.pop("anyOf")]
        elif "oneOf" in rest:
            written["anyOf"] = [self._write(member) for member in rest.pop("oneOf")]
            rest["matches"] = "exactly one"
        return written
