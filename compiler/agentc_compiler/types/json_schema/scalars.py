"""The bounds and allowed values that a type can carry, from schemas that all apply to one value."""

import json
import math
from collections.abc import Iterable

from pydantic import JsonValue
from regress import Regex, RegressError

from agentc_compiler.ir.types import JSON, NULL, Choice, Constraints, Primitive, Type, Union, union
from agentc_compiler.types.json_schema.model import Schema

# Past this a float skips integers, so bounds are left to the validator.
_LARGEST_BOUND = 2**53

Derived = tuple[Type, set[str]]
"""A type, and the keywords that it enforces in full."""


def string(parts: list[Schema]) -> Derived:
    bounds, enforced = lengths(parts, "Length")
    patterns = [*dict.fromkeys(str(part.values["pattern"]) for part in parts if "pattern" in part.values)]
    pattern = next(filter(_is_ecmascript, patterns), None)
    if patterns == [pattern]:
        enforced.add("pattern")
    return Primitive("string", Constraints(None, None, bounds.min_length, bounds.max_length, pattern)), enforced


def lengths(parts: list[Schema], suffix: str) -> tuple[Constraints, set[str]]:
    low = max(map(int, _bounds(parts, f"min{suffix}")), default=0) or None
    high = min(map(int, _bounds(parts, f"max{suffix}")), default=None)
    return Constraints(min_length=low, max_length=high), _within_reach(parts, f"min{suffix}", f"max{suffix}")


def integer(parts: list[Schema]) -> Derived:
    lows = [
        *map(math.ceil, _bounds(parts, "minimum")),
        *(math.floor(n) + 1 for n in _bounds(parts, "exclusiveMinimum")),
    ]
    highs = [
        *map(math.floor, _bounds(parts, "maximum")),
        *(math.ceil(n) - 1 for n in _bounds(parts, "exclusiveMaximum")),
    ]
    constraints = Constraints(max(lows, default=None), min(highs, default=None))
    enforced = _within_reach(parts, "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")
    return Primitive("integer", constraints), enforced


def number(parts: list[Schema]) -> Derived:
    low = max([*_bounds(parts, "minimum"), *_bounds(parts, "exclusiveMinimum")], default=None)
    high = min([*_bounds(parts, "maximum"), *_bounds(parts, "exclusiveMaximum")], default=None)
    return Primitive("number", Constraints(low, high)), _within_reach(parts, "minimum", "maximum")


def choice(values: list[JsonValue]) -> Type | None:
    """None unless the values are all plain."""
    if not values or any(isinstance(value, list | dict) for value in values):
        return None
    plain = [value for value in values if isinstance(value, str | int | float)]
    return either([*(Choice((value,)) for value in plain), *([NULL] if None in values else [])])


def either(types: Iterable[Type]) -> Type:
    """Their union, with all allowed values in one list."""
    members = [member for type_ in types for member in (type_.members if isinstance(type_, Union) else [type_])]
    if JSON in members or not members:
        return JSON
    whole = (
        int(v) if isinstance(v, float) and v.is_integer() else v
        for m in members
        if isinstance(m, Choice)
        for v in m.values
    )
    # Keyed by their JSON, since Python holds true and 1 to be equal.
    merged = Choice(tuple({json.dumps(value): value for value in whole}.values()))
    return union(
        *([merged] if merged.values else []), *(member for member in members if not isinstance(member, Choice))
    )


def _bounds(parts: list[Schema], keyword: str) -> list[int | float]:
    return [bound for part in parts if (bound := part.number(keyword)) is not None and abs(bound) < _LARGEST_BOUND]


def _within_reach(parts: list[Schema], *keywords: str) -> set[str]:
    return {keyword for keyword in keywords if all(abs(part.number(keyword) or 0) < _LARGEST_BOUND for part in parts)}


def _is_ecmascript(pattern: str) -> bool:
    try:
        Regex(pattern, "u")
    except RegressError:
        return False
    return True
