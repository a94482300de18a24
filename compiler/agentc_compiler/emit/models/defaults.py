"""Default values as typed Python expressions."""

import re
from dataclasses import dataclass
from decimal import Decimal

from pydantic import JsonValue

from agentc_compiler.emit.models.hints import PLAIN_TYPES
from agentc_compiler.emit.namespace import Namespace
from agentc_compiler.ir.json_schema import json_schema
from agentc_compiler.ir.types import (
    Choice,
    JsonObject,
    Kind,
    ListOf,
    MapOf,
    Named,
    ObjectDefinition,
    Primitive,
    Type,
    TypeTable,
    alternatives,
)
from agentc_compiler.python.literals import bracketed, literal, string_literal

_LARGEST_EXACT_FLOAT = 2**53 - 1


@dataclass(frozen=True)
class Defaults:
    table: TypeTable
    namespace: Namespace

    def expression(self, value: JsonValue, type_: Type) -> str:
        """`value` is JSON that fits the type."""
        if value is None:
            return "None"
        match self._member(value, type_), value:
            case Primitive(kind), str() | int() | float():
                return self._scalar(value, kind)
            case Choice(values), _:
                same = (v for v in values if v == value and isinstance(v, bool) == isinstance(value, bool))
                return literal(next(same, value))
            case ListOf(item), list(items):
                return bracketed("[", (self.expression(each, item) for each in items), "]")
            case MapOf(item), dict(entries):
                pairs = (f"{string_literal(key)}: {self.expression(each, item)}" for key, each in entries.items())
                return bracketed("{", pairs, "}")
            case Named(name), dict(entries) if isinstance(definition := self.table[name], ObjectDefinition):
                return self._object(entries, definition)
            case _:
                return literal(value)

    def _member(self, value: JsonValue, type_: Type) -> Type:
        members = [member for member in alternatives(type_, self.table) if member != Primitive("null")] or [type_]
        if len(members) == 1:
            return members[0]
        from jsonschema_rs import Draft202012Validator  # Slow to import, and seldom needed.

        fitting = [
            member
            for member in members
            if Draft202012Validator(json_schema(member, self.table), validate_formats=True).is_valid(value)
        ]
        return max(fitting or members, key=lambda member: self._fields_kept(value, member))

    def _fields_kept(self, value: JsonValue, member: Type) -> int:
        if not isinstance(value, dict):
            return 0
        if isinstance(member, Named) and isinstance(definition := self.table[member.name], ObjectDefinition):
            return sum(field.name in value for field in definition.fields)
        return len(value)

    def _scalar(self, value: str | float, kind: Kind) -> str:
        match kind, value:
            case "integer", float():
                return literal(int(Decimal(repr(value))))
            case "number", int(whole) if abs(whole) <= _LARGEST_EXACT_FLOAT:
                return literal(float(whole))
            case "decimal" | "uuid", _:
                return f"{self.namespace.use(*PLAIN_TYPES[kind])}({string_literal(str(value))})"
            case "date" | "datetime", str(text):
                return f"{self.namespace.use(*PLAIN_TYPES[kind])}.fromisoformat({string_literal(_iso(text))})"
            case _:
                return literal(value)

    def _object(self, entries: JsonObject, definition: ObjectDefinition) -> str:
        given = [field for field in definition.fields if field.name in entries]
        if definition.extra == "allow" and len(given) < len(entries):
            return f"{definition.name}.model_validate({literal(entries)})"
        arguments = (f"{field.python_name}={self.expression(entries[field.name], field.type)}" for field in given)
        return bracketed(f"{definition.name}(", arguments, ")")


def _iso(text: str) -> str:
    """As Python reads it: in capitals, and with a leap second as the last instant before it."""
    return re.sub(r"(?<=T\d\d:\d\d):60(\.\d+)?", ":59.999999", text.upper())
