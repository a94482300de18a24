"""Refuses a comparison that can never hold, and says what was probably meant."""

import math

from agentc_compiler.diagnostics import Mistake
from agentc_compiler.diagnostics.wording import closest, did_you_mean, listing
from agentc_compiler.expressions import codes
from agentc_compiler.expressions.operators import arithmetic
from agentc_compiler.expressions.operators.alignment import TIMES
from agentc_compiler.expressions.values import Value
from agentc_compiler.ir import types
from agentc_compiler.ir.types import Choice, Type
from agentc_compiler.types import kinds


def require_overlap(left: Value, right: Value) -> None:
    pairs = [(a, b) for a in left.members for b in right.members if types.NULL not in (a, b)]
    nulls = "null" in left.kinds and right.kinds == {"null"}
    if nulls or any(_overlap(a, b, left.table) for a, b in pairs):
        if left.kinds | right.kinds <= kinds.NUMERIC | {"null"} and not nulls:
            (low, high), (least, most) = arithmetic.bounds(left), arithmetic.bounds(right)
            if low > most or high < least:
                raise out_of_range(left, right)
        return
    allowed = [str(member.values[0]) for member in left.members if isinstance(member, Choice)]
    if allowed and left.kinds & right.kinds:
        match = closest(str(right.literal), allowed) if right.literal is not None else None
        fix = did_you_mean(str(right.literal), match) if match else f"here it can only be {listing(allowed)}"
        raise right.mistake(codes.IMPOSSIBLE_COMPARISON, f"{left.name} is never {right.name}", fix)
    message = f"{left.name} is of type {left.described}, so it never equals {right.name}, of type {right.described}"
    raise right.mistake(codes.IMPOSSIBLE_COMPARISON, message, mismatch_fix(left, right))


def _overlap(left: Type, right: Type, table: types.TypeTable) -> bool:
    found = {kinds.kind(left), kinds.kind(right)}
    if isinstance(left, Choice | types.Named) and type(left) is type(right):
        return left == right
    if isinstance(left, types.ListOf) and isinstance(right, types.ListOf):
        inner = [{kinds.kind(m) for m in kinds.members(each.item, table)} for each in (left, right)]
        both = inner[0] | inner[1]
        return not all(inner) or bool(inner[0] & inner[1]) or both <= kinds.NUMERIC or bool(both & {"json", "unknown"})
    return len(found) == 1 or "json" in found or found <= kinds.NUMERIC


def out_of_range(left: Value, right: Value) -> Mistake:
    least, most = arithmetic.bounds(left)
    ends = [f"at {word} {end}" for word, end in (("least", least), ("most", most)) if not math.isinf(end)]
    message = f"{left.name} is {' and '.join(ends)}, so this comparison can never hold"
    return right.mistake(codes.IMPOSSIBLE_COMPARISON, message, "compare with a number in that range")


def mismatch_fix(left: Value, right: Value) -> str:
    if isinstance(right.literal, str) and left.kinds & (kinds.NUMERIC | {"boolean"}):
        return "remove the quotes"
    for one, other in ((left, right), (right, left)):
        if one.kinds & {"list", "string"} and other.kinds & kinds.NUMERIC and one.literal is None and not one.label:
            quotes = ", or put the number in quotes" if "string" in one.kinds else ""
            return f"to compare its length, write '{one.place.text} | length'{quotes}"
    if "list" in left.kinds:
        return f"to look for an item, write '{right.place.text} in {left.place.text}'"
    if left.kinds & TIMES:
        return 'write a date in quotes, like "2026-01-31"'
    return "compare values of the same type"
