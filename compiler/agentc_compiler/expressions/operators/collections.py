"""Lists and maps that are written out, and lists that are joined with `+`."""

import re
from collections.abc import Sequence
from dataclasses import replace

from agentc_compiler.expressions import codes
from agentc_compiler.expressions.text import serialisable
from agentc_compiler.expressions.values import Value
from agentc_compiler.ir import types
from agentc_compiler.ir.types import Type
from agentc_compiler.types import kinds


def chained(left: Value, right: Value) -> Value:
    sides = [side for side in (left, right) if side.elements != ()] or [left]
    if len(sides) == 1:
        return sides[0]
    inside = ", ".join(map(_unpacked, sides))
    type_ = types.ListOf(_common([side.item("") for side in sides]))
    return replace(left.derive(f"[{inside}]", type_, right), count=left.count + right.count)


def _unpacked(value: Value) -> str:
    if value.elements:
        return value.code[1:-1]
    # pyright takes the items of an unpacked `[]` to be of any type.
    return "*" + re.sub(r" or \[\]\)$", " or ())", value.atom)


def list_literal(blank: Value, elements: Sequence[Value]) -> Value:
    """`blank` is a value at the list's place."""
    items = tuple(map(_element, elements))
    listed = blank.derive(f"[{', '.join(item.code for item in items)}]", types.ListOf(_common(items)), *items)
    return replace(_sized(listed, items), elements=items, count=len(items))


def map_literal(blank: Value, entries: Sequence[tuple[Value, Value]]) -> Value:
    written: dict[str, Value] = {}
    for key, value in entries:
        if not isinstance(key.usable().literal, str):
            raise key.mistake(codes.WRONG_OPERAND, "a key must be text that is written out", "put it in quotes")
        if key.code in written:
            raise key.mistake(codes.WRONG_OPERAND, f"the key {key.code} is given twice", "remove one")
        written[key.code] = _element(value)
    code = "{" + ", ".join(f"{key}: {value.code}" for key, value in written.items()) + "}"
    values = list(written.values())
    return _sized(blank.derive(code, types.MapOf(_common(values)), *values, *(key for key, _ in entries)), values)


def _element(value: Value) -> Value:
    """A file can be passed on in a collection, though nothing can be worked out from it."""
    return (value if value.present_type == types.FILE else value.usable()).or_none()


def _sized(collection: Value, values: Sequence[Value]) -> Value:
    """An item inherits its collection's size, and a number from a long list is not itself long."""
    if values and all(value.kinds <= kinds.NUMERIC for value in values):
        return replace(collection, size=max(value.size for value in values))
    return collection


def _common(values: Sequence[Value]) -> Type:
    """The type of these values in one collection. Type checkers see a mixture as `object`, so it counts as `json`."""
    classes = {kinds.annotation(value.present_type, value.table) for value in values if value.kinds != {"null"}}
    if len(classes) > 1 and classes != {"int", "float"}:
        for value in values:
            serialisable(value)
        return types.JSON
    joined = kinds.either(*(value.type for value in values))
    return kinds.widened(joined, values[0].table) if len(classes) > 1 else joined
