"""Finds unions whose members cannot be told apart as JSON."""

from collections.abc import Iterator
from itertools import combinations, product

from agentc_compiler.ir.json_schema import json_schema
from agentc_compiler.ir.types import (
    NULL,
    Choice,
    ListOf,
    MapOf,
    Named,
    ObjectDefinition,
    Primitive,
    Type,
    TypeTable,
    alternatives,
)
from agentc_compiler.types.mismatch import mismatch

_OVERLAPPING = [{"integer", "number", "decimal"}, {"url", "file"}] + [
    {text, kind}
    for text in ("string", "secret")
    for kind in ("string", "decimal", "date", "datetime", "url", "email", "uuid", "file")
]
_SAME_IN_PYTHON = [{"string", "url", "email"}, {"integer", "number"}]


class UnionChecker:
    def __init__(self, table: TypeTable) -> None:
        self._table = table
        self._overlaps: dict[tuple[Type, Type], bool] = {}

    def confusable(self, type_: Type) -> Iterator[tuple[Type, Type]]:
        """Pairs of members at any depth of lists and maps. An object's fields are checked where it is defined."""
        seen, pending = {type_}, [type_]
        while pending:
            options = alternatives(pending.pop(), self._table)
            for first, second in combinations(options, 2):
                if self._overlap(first, second) and not _same_in_python(first, second):
                    yield first, second
            for inner in map(_item, options):
                if inner and inner not in seen:
                    seen.add(inner)
                    pending.append(inner)

    def _overlap(self, first: Type, second: Type) -> bool:
        """Whether some JSON value, other than an empty list or map, could be either."""
        if (first, second) not in self._overlaps:
            # Recursive types must differ somewhere before they recur.
            self._overlaps[first, second] = True
            pairs = product(alternatives(first, self._table), alternatives(second, self._table))
            self._overlaps[first, second] = any(self._meet(a, b) or self._meet(b, a) for a, b in pairs)
        return self._overlaps[first, second]

    def _meet(self, first: Type, second: Type) -> bool:
        match first, second:
            case Primitive("json"), _:
                return second != NULL
            case Primitive(a), Primitive(b):
                return a == b or any({a, b} <= kinds for kinds in _OVERLAPPING)
            case Choice(values), Choice() | Primitive():
                return any(mismatch(json_schema(second, self._table), value) is None for value in values)
            case (ListOf(a), ListOf(b)) | (MapOf(a), MapOf(b)):
                return self._overlap(a, b)
            case Named(name), MapOf(value):
                return all(self._overlap(field.type, value) for field in self._object(name).fields if field.required)
            case Named(a), Named(b):
                return self._could_pass_as(self._object(a), self._object(b))
        return False

    def _could_pass_as(self, first: ObjectDefinition, second: ObjectDefinition) -> bool:
        """Fields that a type does not list are dropped, so only the fields of `second` can refuse a value."""
        offered = {field.name: field for field in first.fields}
        for field in second.fields:
            given = offered.get(field.name)
            if given is None and field.required:
                return False
            if given and (given.required or field.required) and not self._overlap(given.type, field.type):
                return False
        return True

    def _object(self, name: str) -> ObjectDefinition:
        definition = self._table[name]
        assert isinstance(definition, ObjectDefinition)
        return definition


def _item(type_: Type) -> Type | None:
    return type_.item if isinstance(type_, ListOf) else type_.value if isinstance(type_, MapOf) else None


def _same_in_python(first: Type, second: Type) -> bool:
    """Then it does not matter which member a value is taken for."""
    kinds = {type_.kind for type_ in (first, second) if isinstance(type_, Primitive)}
    scalars = all(isinstance(type_, Primitive | Choice) for type_ in (first, second))
    return scalars and any(kinds <= group for group in [*_SAME_IN_PYTHON, {"boolean"}])
