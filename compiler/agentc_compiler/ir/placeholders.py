"""Values that stand in for a field which nobody has given."""

import math

from pydantic import JsonValue

from agentc_compiler.ir.types import (
    NULL,
    AliasDefinition,
    Choice,
    Constraints,
    Field,
    JsonObject,
    ListOf,
    MapOf,
    Named,
    Primitive,
    PythonClass,
    Type,
    TypeTable,
    Union,
    reachable,
)

_FIXED: JsonObject = {
    "boolean": True,
    "date": "2000-01-01",
    "datetime": "2000-01-01T00:00:00Z",
    "url": "https://example.com/placeholder",
    "email": "placeholder@example.com",
    "uuid": "00000000-0000-4000-8000-000000000000",
    "file": "https://example.com/placeholder.png",
    "secret": "placeholder-secret",
    "null": None,
}
# Types can multiply without bound. Past this many values the rest is null, which validation then reports.
_MOST_VALUES = 10_000


def placeholder(field: Field, owner: str, table: TypeTable) -> JsonValue:
    """`owner` is what templates call the field's object. The value may still break a `pattern`."""
    return _PlaceholderFactory(table).field(field, owner)


def whole_placeholder(type_: Type, name: str, table: TypeTable) -> JsonValue:
    """For a value that is no field. `name` is what templates call it."""
    return _PlaceholderFactory(table).value(type_, name)


def is_live(field: Field, table: TypeTable) -> bool:
    """Whether it holds a Python object, which no JSON can stand in for."""
    return any(isinstance(part, PythonClass) for part in reachable([field.type], table))


class _PlaceholderFactory:
    def __init__(self, table: TypeTable) -> None:
        self._table = table
        self._open: list[Type] = []
        self._count = 0

    def field(self, field: Field, owner: str) -> JsonValue:
        return field.examples[0] if field.examples else self.value(field.type, f"{owner}.{field.name}")

    def value(self, type_: Type, path: str) -> JsonValue:
        self._count += 1
        match type_ if self._count <= _MOST_VALUES else None:
            case Primitive("string" | "json", limits):
                return f"<{path}>".ljust(min(limits.min_length or 0, _MOST_VALUES), ".")[: limits.max_length]
            case Primitive("integer" | "number" | "decimal" as kind, limits):
                return _number(limits, whole=kind == "integer")
            case Primitive(kind):
                return _FIXED[kind]
            case Choice(values):
                return values[0]
            case ListOf(item, limits):
                length = limits.min_length or int(limits.max_length != 0 and not self._recurs(item))
                indexes = range(min(length, _MOST_VALUES - self._count))
                return [self.value(item, f"{path}[{index}]") for index in indexes]
            case MapOf(value):
                return {} if self._recurs(value) else {"<key>": self.value(value, f"{path}.<key>")}
            case Union(members):
                return self.value(min(members, key=lambda member: (self._recurs(member), member == NULL)), path)
            case Named() as named if named not in self._open:
                return self._named(named, path)
        return None

    def _named(self, named: Named, path: str) -> JsonValue:
        definition = self._table[named.name]
        if definition.examples:
            return definition.examples[0]
        self._open.append(named)
        try:
            if isinstance(definition, AliasDefinition):
                return self.value(definition.type, path)
            return {field.name: self.field(field, path) for field in definition.fields if field.required}
        finally:
            self._open.pop()

    def _recurs(self, type_: Type) -> bool:
        return not reachable([type_], self._table).isdisjoint(self._open)


def _number(limits: Constraints, *, whole: bool) -> int | float:
    """1 or the nearest bound. Not 0, which a template might divide by."""
    if limits.minimum is not None and limits.minimum > 1:
        return math.ceil(limits.minimum) if whole else limits.minimum
    if limits.maximum is not None and limits.maximum < 1:
        return math.floor(limits.maximum) if whole else limits.maximum
    return 1
