"""The strict dialects of OpenAI and Anthropic, in which every object is closed and every value has a type."""

import re
from abc import abstractmethod
from collections.abc import Mapping
from typing import Any

from agentc_runtime._providers.schemas.writer import (
    STRUCTURAL,
    Node,
    UnsupportedSchema,
    Writer,
    has_cycle,
    pop_allowed_values,
    types_of,
    with_dropped_keywords_described,
)

_FORMATS = frozenset({"date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"})
_SHAPING = frozenset({"$ref", "anyOf", "oneOf", "enum", "const", "type", "properties", "required", "items"})
_NOT_AT_THE_ROOT = ("anyOf", "oneOf", "allOf", "not", "enum", "const")
_OPENAI_BOUNDS = {
    "string": ("minLength", "maxLength"),
    "array": ("minItems", "maxItems"),
    **dict.fromkeys(
        ("number", "integer"), ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf")
    ),
}
# Lookaround, backreferences and Unicode classes.
_REFUSED_IN_A_PATTERN = re.compile(r"\(\?<?[=!]|\\[1-9kpP]")
_REFUSED_IN_A_LITERAL = re.compile(r'["\x00-\x1f]')
_OPENAI_VALUES = 1000


def non_strict(schema: Mapping[str, Any]) -> Mapping[str, object]:
    """Even without strict mode, both providers want a plain object at the root."""
    dropped = {key: schema[key] for key in _NOT_AT_THE_ROOT if key in schema}
    if not dropped:
        return schema
    return with_dropped_keywords_described({key: value for key, value in schema.items() if key not in dropped}, dropped)


class _StrictWriter(Writer):
    def __init__(self, root: Mapping[str, Any]) -> None:
        super().__init__(root)
        self.optionals = self.unions = 0

    def document(self) -> Node:
        written = super().document()
        if written.get("type") != "object":
            raise UnsupportedSchema("something other than an object at the top")
        return written

    @abstractmethod
    def _keeps(self, keyword: str, value: Any, kind: str) -> bool:
        """Whether the dialect has this constraint for values of this type."""

    def _write(self, schema: Mapping[str, Any] | bool) -> Node:
        if isinstance(schema, bool) or _SHAPING.isdisjoint(schema):
            raise UnsupportedSchema("a value that may be any JSON" if schema is not False else "a forbidden field")
        if structural := STRUCTURAL.intersection(schema):
            raise UnsupportedSchema(f"the keyword '{min(structural)}'")
        rest = dict(schema)
        written = self._shape(rest)
        if "description" in rest:
            written["description"] = " ".join(filter(None, [rest.pop("description"), written.get("description")]))
        for kind in types_of(written):
            written |= {key: rest.pop(key) for key in list(rest) if self._keeps(key, rest[key], kind)}
        return with_dropped_keywords_described(written, rest)

    def _shape(self, rest: Node) -> Node:
        """Takes out of `rest` the keywords that say what kind of value this is."""
        if "$ref" in rest:
            _alone("$ref", rest)
            name = self._target(rest.pop("$ref"))
            if name is None:
                raise UnsupportedSchema("a reference to something that is not a definition")
            return {"$ref": self._reference(name)}
        for keyword in ("anyOf", "oneOf"):
            if keyword in rest:
                _alone(keyword, rest)
                if keyword == "oneOf":
                    rest["matches"] = "exactly one"
                return {"anyOf": [self._write(member) for member in rest.pop(keyword)]}
        if "enum" in rest or "const" in rest:
            return self._values(pop_allowed_values(rest))
        kinds = types_of(rest)
        if not kinds:
            raise UnsupportedSchema("a value that may be any JSON")
        written: Node = {"type": rest.pop("type")}
        if "object" in kinds:
            written |= self._object(rest)
        if "array" in kinds:
            written["items"] = self._write(rest.pop("items", True))
        return written

    def _values(self, choice: Node) -> Node:
        if not choice["enum"] or {"object", "array"}.intersection(types_of(choice)):
            raise UnsupportedSchema("a choice among values that are not plain")
        return choice

    def _object(self, rest: Node) -> Node:
        fields, required = rest.pop("properties", {}), rest.pop("required", [])
        others = rest.pop("additionalProperties", False if fields else None)
        if others is not False or not fields.keys() >= set(required):
            raise UnsupportedSchema("a map, or an object whose fields are not all listed")
        written = {name: self._write(field) for name, field in fields.items()}
        self.optionals += len(fields.keys() - required)
        self.unions += sum("anyOf" in field or len(types_of(field)) > 1 for field in written.values())
        return {"properties": written, "required": list(required), "additionalProperties": False}


def _alone(keyword: str, schema: Node) -> None:
    if others := (_SHAPING | {"additionalProperties"}).intersection(schema) - {keyword}:
        raise UnsupportedSchema(f"'{keyword}' together with '{min(others)}'")


class AnthropicWriter(_StrictWriter):
    def document(self) -> Node:
        written = super().document()
        if has_cycle(written, through_optional=True):
            raise UnsupportedSchema("a type that contains itself")
        return written

    def _values(self, choice: Node) -> Node:
        return {"enum": super()._values(choice)["enum"]}

    def _keeps(self, keyword: str, value: Any, kind: str) -> bool:
        if keyword == "format":
            return kind == "string" and (value in _FORMATS or value == "uri")
        return keyword == "minItems" and kind == "array" and value in (0, 1)


class OpenAIWriter(_StrictWriter):
    """Every field becomes required. None becomes nullable, because we would refuse the null."""

    _most_levels, _most_fields = 10, 5000

    def __init__(self, root: Mapping[str, Any]) -> None:
        super().__init__(root)
        self._depth = self._field_count = self._value_count = 0
        self._demands_nested_default = False

    def document(self) -> Node:
        written = super().document()
        if self._field_count > self._most_fields or self._value_count > _OPENAI_VALUES:
            raise UnsupportedSchema(
                f"more than {self._most_fields:,} fields or {_OPENAI_VALUES:,} values to choose from"
            )
        if self._demands_nested_default and has_cycle(written, through_optional=True):
            raise UnsupportedSchema("a type that contains itself, and may end only where a field is left out")
        return written

    def _write(self, schema: Mapping[str, Any] | bool) -> Node:
        written = super()._write(schema)
        if "$ref" in written and len(written) > 1:
            written["anyOf"] = [{"$ref": written.pop("$ref")}]
        return written

    def _values(self, choice: Node) -> Node:
        values = super()._values(choice)["enum"]
        if any(isinstance(value, str) and _REFUSED_IN_A_LITERAL.search(value) for value in values):
            return with_dropped_keywords_described({"type": choice["type"]}, {"enum": values})
        self._value_count += len(values)
        return choice

    def _object(self, rest: Node) -> Node:
        fields = rest.get("properties", {})
        self._field_count += len(fields)
        self._depth += 1
        if self._depth > self._most_levels:
            raise UnsupportedSchema(f"objects nested more than {self._most_levels} deep")
        written = super()._object(rest)
        self._depth -= 1
        required = set(written["required"])
        for name, field in fields.items():
            if name in required or self._takes_null(field, set()):
                continue
            if field.get("default") is None:
                # The model would have to make up a value where it has none.
                raise UnsupportedSchema(
                    f"the field '{name}', which may be left out but has no default and cannot be null"
                )
            self._demands_nested_default |= isinstance(field["default"], dict | list) and field["default"] != []
        return written | {"required": list(fields)}

    def _takes_null(self, schema: Mapping[str, Any] | bool, seen: set[str]) -> bool:
        if isinstance(schema, bool):
            return schema
        if "$ref" in schema:
            name = self._target(schema["$ref"])
            if name is None or name in seen:
                return False
            seen.add(name)
            return self._takes_null(self._definitions[name], seen)
        if "enum" in schema or "const" in schema:
            return None in pop_allowed_values(dict(schema))["enum"]
        members = schema.get("anyOf") or schema.get("oneOf") or ()
        return "null" in types_of(schema) or any(self._takes_null(member, seen) for member in members)

    def _keeps(self, keyword: str, value: Any, kind: str) -> bool:
        if keyword == "format":
            return kind == "string" and value in _FORMATS
        if keyword == "pattern":
            return kind == "string" and not _REFUSED_IN_A_PATTERN.search(value)
        return keyword in _OPENAI_BOUNDS.get(kind, ())


class AzureWriter(OpenAIWriter):
    """Azure's strict mode enforces a value's shape, and takes no rule about its length, size or format."""

    _most_levels, _most_fields = 5, 100

    def _keeps(self, keyword: str, value: Any, kind: str) -> bool:
        return False
