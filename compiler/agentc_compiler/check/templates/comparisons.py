"""`==`, `<`, `in` and the like, and what each proves."""

import math
from dataclasses import replace
from datetime import UTC, date, datetime
from uuid import UUID

from agentc_compiler.check.templates import access, arithmetic, codes, kinds
from agentc_compiler.check.templates.facts import Facts, Test, blurring, both, comparing, filled, holding, only, truth
from agentc_compiler.check.templates.values import Level, Value
from agentc_compiler.diagnostics import Mistake
from agentc_compiler.diagnostics.wording import closest, listing
from agentc_compiler.ir import types
from agentc_compiler.ir.types import Choice, Type

_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}
_TIMES = {"date", "datetime"}
_CONVERSIONS = {
    "number": ("filters.decimal({})", kinds.DECIMAL),
    "datetime": ("{}.date()", kinds.DATE),
    "uuid": ("str({})", types.STRING),
}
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
        level = Level.AND if len(value.guards) > 1 else Level.NOT
        return Test(" and ".join(value.guards), level, holding(*value.guards), is_bool=False)
    return comparing(value.at(Level.SUM), "is not", "is", "None", if_true, if_false).behind(value.guards)


def is_none(value: Value, *, negated: bool) -> Test:
    if value.is_unknown or value.guards or value.kinds & {"null", "json"}:
        return has_value(value) if negated else has_value(value).negated()
    if negated:
        return (
            comparing(value.atom, "is not", "is", "None", Facts(), Facts())
            if value.is_path
            else Test("True", Level.ATOM)
        )
    fix = f"to test whether it is empty, write 'not {value.place.text}'; otherwise make it 'optional'"
    raise value.mistake(codes.IMPOSSIBLE_COMPARISON, f"{value.name} always has a value here, so it is never none", fix)


def _equality(left: Value, right: Value, facts: Facts) -> Test:
    if left.kinds == {"boolean"} and isinstance(right.literal, bool):
        test = truth(replace(left, guards=(), lookup=None))
        return test if right.literal else test.negated()
    left, right = _aligned(left, right)
    _require_overlap(left, right)
    if_true, if_false = _equal_to(left, [right])
    if not _is_plain(left, right, facts):
        test = Test(f"filters.equal({left.code}, {right.code})", Level.ATOM)
        if "null" not in left.kinds or right.kinds & {"null", "json"}:
            return test
        # Type checkers do not see through the call, so the test for a value is spelt out.
        return both(has_value(replace(left, guards=())), test)
    blur = blurring(left, right) if right.literal is None else Facts()
    return comparing(left.at(Level.SUM), "==", "!=", right.at(Level.SUM), if_true & blur, if_false & blur)


def _is_plain(left: Value, right: Value, facts: Facts) -> bool:
    """Whether Python's own `==` gives the right answer and type checkers accept it."""
    found = (left.kinds | right.kinds) - {"null"}
    if {left.subject, right.subject} & facts.blurred or found & {"boolean", "json", "list", "map"}:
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
    left, right = _aligned(left.present(), right.present())
    need = f"'{operator}' needs two numbers, two texts or two dates"
    for allowed in (kinds.NUMERIC, {"date"}, {"datetime"}, {"string"}):
        if left.kinds <= allowed:
            right.expect(allowed, f"{need}: {left.name} is of type {left.described}", _conversion(left, right))
            break
    else:
        left.expect(kinds.NUMERIC, need, _conversion(right, left))
    if left.kinds <= kinds.NUMERIC:
        low, high = (left, right) if operator in ("<", "<=") else (right, left)
        least, most = arithmetic.bounds(low)[0], arithmetic.bounds(high)[1]
        if least > most or (least == most and operator in ("<", ">")):
            raise _out_of_range(left, right)
    return Test(f"{left.at(Level.SUM)} {operator} {right.at(Level.SUM)}", Level.COMPARE)


def _from_number(value: Value, operator: str, limit: float) -> Facts:
    """What `value OPERATOR limit` says about a divisor, or about the list whose length it is."""
    least = {">": math.floor(limit) + 1, ">=": math.ceil(limit), "==": math.ceil(limit)}.get(operator, 0)
    if value.length_of and least > 0:
        guards = (access.long_enough(value.length_of, n) for n in range(1, min(least, _LONGEST_PROVEN) + 1))
        return holding(*(guard for guard in guards if guard))
    zero_fits = {"<": limit > 0, "<=": limit >= 0, ">": limit < 0, ">=": limit <= 0, "==": limit == 0, "!=": limit != 0}
    return Facts() if zero_fits[operator] else holding(filled(value))


def _contains(whole: Value, part: Value, facts: Facts, variable: str) -> Test:
    allowed = {"list"} if "list" in whole.kinds else {"map"} if "map" in whole.kinds else {"string"}
    whole.expect(allowed, "'in' looks in a list, a map or text", "compare with '==' instead")
    if allowed != {"list"}:
        part.expect({"string"}, "only text can be found in text or among a map's keys", "put it in quotes")
        proven = holding(access.has_key(whole, part))
        return comparing(part.at(Level.SUM), "in", "not in", whole.at(Level.SUM), proven, Facts())
    item = whole.item(variable)
    if whole.elements and part.literal is None:
        pairs = [_aligned(part, element) for element in whole.elements]
        for pair in pairs:
            _require_overlap(*pair)
        options = [option for _, option in pairs]
        if len({each.code for each, _ in pairs}) == 1 and all(_is_plain(*pair, facts) for pair in pairs):
            part = pairs[0][0]
            if_true, if_false = _equal_to(part, options)
            blur = blurring(part) if any(option.literal is None for option in options) else Facts()
            listed = f"({', '.join(option.code for option in options)}{',' if len(options) == 1 else ''})"
            return comparing(part.at(Level.SUM), "in", "not in", listed, if_true & blur, if_false & blur)
    aligned, part = _aligned(item, part)
    _require_overlap(aligned, part)
    if aligned.code == item.code and _is_plain(item, part, facts):
        proven = holding(filled(whole)) & blurring(part)
        return comparing(part.at(Level.SUM), "in", "not in", whole.at(Level.SUM), proven, blurring(part))
    code = f"any(filters.equal({aligned.code}, {part.code}) for {variable} in {whole.at(Level.OR)})"
    return Test(code, Level.ATOM, holding(filled(whole)))


def _aligned(left: Value, right: Value) -> tuple[Value, Value]:
    """Converts where Python would not compare two values as an author expects."""
    left, right = as_type_of(left, right), as_type_of(right, left)
    found = (left.kinds | right.kinds) - {"null"}
    if found <= kinds.NUMERIC and {"decimal", "number"} <= found:
        return _convert(left, "number"), _convert(right, "number")
    if found == _TIMES:
        return _convert(left, "datetime"), _convert(right, "datetime")
    if found == {"uuid", "string"}:
        return _convert(left, "uuid"), _convert(right, "uuid")
    return left, right


def _convert(value: Value, kind: str) -> Value:
    if kind not in value.kinds:
        return value
    form, type_ = _CONVERSIONS[kind]
    if "null" not in value.kinds:
        return value.derive(form.format(value.atom if form[0] == "{" else value.code), type_)
    inner = value.code if value.is_path else f"filters.present({value.code})"
    code = f"None if {value.at(Level.SUM)} is None else {form.format(inner)}"
    return value.derive(code, types.union(type_, types.NULL), level=Level.IF)


def as_type_of(value: Value, other: Value) -> Value:
    """Reads a literal as the date, time, id or decimal that it stands beside."""
    wanted, literal = other.kinds - {"null"}, value.literal
    if wanted == {"decimal"} and isinstance(literal, float):
        return arithmetic.exact(value)
    if not isinstance(literal, str) or wanted not in ({"date"}, {"datetime"}, {"uuid"}):
        return value
    try:
        if wanted == {"uuid"}:
            return value.derive(f'filters.UUID("{UUID(literal)}")', types.Primitive("uuid"))
        if wanted == {"date"} or len(literal) <= len("2026-01-31"):
            day = date.fromisoformat(literal)
            return value.derive(f"filters.date({day.year}, {day.month}, {day.day})", kinds.DATE)
        moment = datetime.fromisoformat(literal)
    except ValueError:
        example = "123e4567-e89b-12d3-a456-426614174000" if wanted == {"uuid"} else "2026-01-31"
        message = f"{value.name} is not a {next(iter(wanted))}"
        raise value.mistake(codes.IMPOSSIBLE_COMPARISON, message, f'write it like "{example}"') from None
    written = moment.replace(tzinfo=moment.tzinfo or UTC).isoformat()
    return value.derive(f'filters.datetime.fromisoformat("{written}")', kinds.DATETIME)


def _require_overlap(left: Value, right: Value) -> None:
    pairs = [(a, b) for a in left.members for b in right.members if types.NULL not in (a, b)]
    nulls = "null" in left.kinds and right.kinds == {"null"}
    if nulls or any(_overlap(a, b, left.table) for a, b in pairs):
        if left.kinds | right.kinds <= kinds.NUMERIC | {"null"} and not nulls:
            (low, high), (least, most) = arithmetic.bounds(left), arithmetic.bounds(right)
            if low > most or high < least:
                raise _out_of_range(left, right)
        return
    allowed = [str(member.values[0]) for member in left.members if isinstance(member, Choice)]
    if allowed and left.kinds & right.kinds:
        match = closest(str(right.literal), allowed) if right.literal is not None else None
        fix = f"did you mean '{match}'?" if match else f"here it can only be {listing(allowed)}"
        raise right.mistake(codes.IMPOSSIBLE_COMPARISON, f"{left.name} is never {right.name}", fix)
    message = f"{left.name} is of type {left.described}, so it never equals {right.name}, of type {right.described}"
    raise right.mistake(codes.IMPOSSIBLE_COMPARISON, message, _conversion(left, right))


def _overlap(left: Type, right: Type, table: types.TypeTable) -> bool:
    found = {kinds.kind(left), kinds.kind(right)}
    if isinstance(left, Choice | types.Named) and type(left) is type(right):
        return left == right
    if isinstance(left, types.ListOf) and isinstance(right, types.ListOf):
        inner = [{kinds.kind(m) for m in kinds.members(each.item, table)} for each in (left, right)]
        both = inner[0] | inner[1]
        return not all(inner) or bool(inner[0] & inner[1]) or both <= kinds.NUMERIC or bool(both & {"json", "unknown"})
    return len(found) == 1 or "json" in found or found <= kinds.NUMERIC


def _out_of_range(left: Value, right: Value) -> Mistake:
    least, most = arithmetic.bounds(left)
    ends = [f"at {word} {end}" for word, end in (("least", least), ("most", most)) if not math.isinf(end)]
    message = f"{left.name} is {' and '.join(ends)}, so this comparison can never hold"
    return right.mistake(codes.IMPOSSIBLE_COMPARISON, message, "compare with a number in that range")


def _conversion(left: Value, right: Value) -> str:
    if isinstance(right.literal, str) and left.kinds & (kinds.NUMERIC | {"boolean"}):
        return "remove the quotes"
    for one, other in ((left, right), (right, left)):
        if one.kinds & {"list", "string"} and other.kinds & kinds.NUMERIC and one.literal is None and not one.label:
            quotes = ", or put the number in quotes" if "string" in one.kinds else ""
            return f"to compare its length, write '{one.place.text} | length'{quotes}"
    if "list" in left.kinds:
        return f"to look for an item, write '{right.place.text} in {left.place.text}'"
    if left.kinds & _TIMES:
        return 'write a date in quotes, like "2026-01-31"'
    return "compare values of the same type"
