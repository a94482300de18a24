"""`==`, `<`, `in` and the like, and what each proves."""

import math
from dataclasses import replace

from agentc_compiler.expressions import codes
from agentc_compiler.expressions.facts import (
    Facts,
    Test,
    both,
    comparing,
    guarded_by,
    narrowed_by_mypy,
    nonempty_guard,
    only,
    truth,
)
from agentc_compiler.expressions.operators import access, arithmetic
from agentc_compiler.expressions.operators.alignment import align
from agentc_compiler.expressions.operators.overlap import mismatch_fix, out_of_range, require_overlap
from agentc_compiler.expressions.values import Precedence, Value
from agentc_compiler.ir import types
from agentc_compiler.ir.types import Choice
from agentc_compiler.types import kinds

_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}
_LONGEST_PROVEN = 20


def compare(left: Value, operator: str, right: Value, facts: Facts, variable: str) -> Test:
    """Leaves the operands' guards to the caller. `variable` is free for a comprehension."""
    left, right = left.usable(), right.usable()
    if operator in ("in", "not in"):
        test = _contains(right, left, facts, variable)
        return test if operator == "in" else test.negated()
    if left.literal is not None and right.literal is None:
        left, operator, right = right, _MIRRORED[operator], left
    test = _equality(left, right, facts) if operator in ("==", "!=") else _order(left, operator, right)
    test = test.negated() if operator == "!=" else test
    if left.kinds <= kinds.NUMERIC | {"null"} and isinstance(right.literal, int | float):
        if_true, if_false = (_from_number(left, each, right.literal) for each in (operator, _OPPOSITE[operator]))
        return replace(test, if_true=test.if_true & if_true, if_false=test.if_false & if_false)
    return test


def has_value(value: Value) -> Test:
    """`is not none`, with the value's guards: a missing value counts as none."""
    if "json" in value.kinds:
        if_true = if_false = Facts()
    else:
        if_true = only(value, [member for member in value.members if member != types.NULL])
        if_false = only(value, [types.NULL])
    if value.guards and not value.kinds & {"null", "json"}:
        level = Precedence.AND if len(value.guards) > 1 else Precedence.NOT
        return Test(" and ".join(value.guards), level, guarded_by(*value.guards), is_bool=False)
    return comparing(value.at(Precedence.SUM), "is not", "is", "None", if_true, if_false).behind(value.guards)


def is_none(value: Value, *, negated: bool) -> Test:
    if value.is_unknown or value.guards or value.kinds & {"null", "json"}:
        return has_value(value) if negated else has_value(value).negated()
    if negated:
        return (
            comparing(value.atom, "is not", "is", "None", Facts(), Facts())
            if value.is_path
            else Test("True", Precedence.ATOM)
        )
    fix = f"to test whether it is empty, write 'not {value.place.text}'; otherwise make it 'optional'"
    raise value.mistake(codes.IMPOSSIBLE_COMPARISON, f"{value.name} always has a value here, so it is never none", fix)


def _equality(left: Value, right: Value, facts: Facts) -> Test:
    if left.kinds == {"boolean"} and isinstance(right.literal, bool):
        test = truth(replace(left, guards=(), lookup=None))
        return test if right.literal else test.negated()
    left, right = align(left, right)
    require_overlap(left, right)
    if_true, if_false = _equal_to(left, [right])
    if not _is_plain(left, right, facts):
        test = Test(f"filters.equal({left.code}, {right.code})", Precedence.ATOM)
        if "null" not in left.kinds or right.kinds & {"null", "json"}:
            return test
        # Type checkers do not see through the call, so the test for a value is spelt out.
        return both(has_value(replace(left, guards=())), test)
    narrowed = narrowed_by_mypy(left, right) if right.literal is None else Facts()
    return comparing(
        left.at(Precedence.SUM), "==", "!=", right.at(Precedence.SUM), if_true & narrowed, if_false & narrowed
    )


def _is_plain(left: Value, right: Value, facts: Facts) -> bool:
    """Whether Python's own `==` gives the right answer and type checkers accept it."""
    found = (left.kinds | right.kinds) - {"null"}
    if {left.subject, right.subject} & facts.mypy_narrowed or found & {"boolean", "json", "list", "map"}:
        return False
    return len(found) == 1 or found <= kinds.NUMERIC


def _equal_to(value: Value, options: list[Value]) -> tuple[Facts, Facts]:
    """What follows if a value is, and is not, one of these."""
    literals = [option.type for option in options if option.literal is not None and isinstance(option.type, Choice)]
    if len(value.kinds - {"null"}) != 1 or any(option.literal is None for option in options):
        return Facts(), Facts()
    same_kind = len(literals) == len(options) and all(kinds.kind(literal) in value.kinds for literal in literals)
    matching = literals if same_kind else [member for member in value.members if member != types.NULL]
    return only(value, matching), only(value, [member for member in value.members if member not in literals])


def _order(left: Value, operator: str, right: Value) -> Test:
    left, right = align(left.present(), right.present())
    need = f"'{operator}' needs two numbers, two texts or two dates"
    for allowed in (kinds.NUMERIC, {"date"}, {"datetime"}, {"string"}):
        if left.kinds <= allowed:
            right.expect(allowed, f"{need}: {left.name} is of type {left.described}", mismatch_fix(left, right))
            break
    else:
        left.expect(kinds.NUMERIC, need, mismatch_fix(right, left))
    if left.kinds <= kinds.NUMERIC:
        low, high = (left, right) if operator in ("<", "<=") else (right, left)
        least, most = arithmetic.bounds(low)[0], arithmetic.bounds(high)[1]
        if least > most or (least == most and operator in ("<", ">")):
            raise out_of_range(left, right)
    return Test(f"{left.at(Precedence.SUM)} {operator} {right.at(Precedence.SUM)}", Precedence.COMPARE)


def _from_number(value: Value, operator: str, limit: float) -> Facts:
    """What `value OPERATOR limit` says about a divisor, or about the list whose length it is."""
    least = {">": math.floor(limit) + 1, ">=": math.ceil(limit), "==": math.ceil(limit)}.get(operator, 0)
    if value.length_of and least > 0:
        guards = (access.length_guard(value.length_of, n) for n in range(1, min(least, _LONGEST_PROVEN) + 1))
        return guarded_by(*(guard for guard in guards if guard))
    zero_fits = {"<": limit > 0, "<=": limit >= 0, ">": limit < 0, ">=": limit <= 0, "==": limit == 0, "!=": limit != 0}
    return Facts() if zero_fits[operator] else guarded_by(nonempty_guard(value))


def _contains(whole: Value, part: Value, facts: Facts, variable: str) -> Test:
    allowed = {"list"} if "list" in whole.kinds else {"map"} if "map" in whole.kinds else {"string"}
    whole.expect(allowed, "'in' looks in a list, a map or text", "compare with '==' instead")
    if allowed != {"list"}:
        part.expect({"string"}, "only text can be found in text or among a map's keys", "put it in quotes")
        proven = guarded_by(access.has_key(whole, part))
        return comparing(part.at(Precedence.SUM), "in", "not in", whole.at(Precedence.SUM), proven, Facts())
    item = whole.item(variable)
    if whole.elements and part.literal is None:
        pairs = [align(part, element) for element in whole.elements]
        for pair in pairs:
            require_overlap(*pair)
        options = [option for _, option in pairs]
        if len({each.code for each, _ in pairs}) == 1 and all(_is_plain(*pair, facts) for pair in pairs):
            part = pairs[0][0]
            if_true, if_false = _equal_to(part, options)
            narrowed = narrowed_by_mypy(part) if any(option.literal is None for option in options) else Facts()
            listed = f"({', '.join(option.code for option in options)}{',' if len(options) == 1 else ''})"
            return comparing(part.at(Precedence.SUM), "in", "not in", listed, if_true & narrowed, if_false & narrowed)
    aligned, part = align(item, part)
    require_overlap(aligned, part)
    if aligned.code == item.code and _is_plain(item, part, facts):
        proven = guarded_by(nonempty_guard(whole)) & narrowed_by_mypy(part)
        return comparing(
            part.at(Precedence.SUM), "in", "not in", whole.at(Precedence.SUM), proven, narrowed_by_mypy(part)
        )
    code = f"any(filters.equal({aligned.code}, {part.code}) for {variable} in {whole.at(Precedence.OR)})"
    return Test(code, Precedence.ATOM, guarded_by(nonempty_guard(whole)))
