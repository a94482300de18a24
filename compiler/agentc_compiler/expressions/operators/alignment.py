"""Brings two values to types that Python can compare."""

from datetime import UTC, date, datetime
from uuid import UUID

from agentc_compiler.expressions import codes
from agentc_compiler.expressions.operators import arithmetic
from agentc_compiler.expressions.values import Precedence, Value
from agentc_compiler.ir import types
from agentc_compiler.types import kinds

TIMES = {"date", "datetime"}
_CONVERSIONS = {
    "number": ("filters.decimal({})", kinds.DECIMAL),
    "datetime": ("{}.date()", kinds.DATE),
    "uuid": ("str({})", types.STRING),
}


def align(left: Value, right: Value) -> tuple[Value, Value]:
    """Converts where Python would not compare two values as an author expects."""
    left, right = as_type_of(left, right), as_type_of(right, left)
    found = (left.kinds | right.kinds) - {"null"}
    if found <= kinds.NUMERIC and {"decimal", "number"} <= found:
        return _convert(left, "number"), _convert(right, "number")
    if found == TIMES:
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
    code = f"None if {value.at(Precedence.SUM)} is None else {form.format(inner)}"
    return value.derive(code, types.union(type_, types.NULL), level=Precedence.IF)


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
