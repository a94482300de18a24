"""`+`, `-`, `*`, `/`, `//`, `%` and `**`."""

import math
from dataclasses import replace

from agentc_compiler.expressions import codes, limits
from agentc_compiler.expressions.facts import nonempty_guard
from agentc_compiler.expressions.operators.collections import chained
from agentc_compiler.expressions.values import Precedence, Value
from agentc_compiler.ir import types
from agentc_compiler.ir.types import Type
from agentc_compiler.types import kinds

_LEVELS = {"+": Precedence.SUM, "-": Precedence.SUM, "**": Precedence.POWER} | dict.fromkeys(
    ("*", "/", "//", "%"), Precedence.PRODUCT
)


def number(value: Value, user: str) -> Value:
    fix = "join text with '~'" if user == "'+'" else "use a number here"
    if user == "'%'" and isinstance(value.literal, str):
        fix = "write 'NUMBER | format_number(2)', and join texts with '~'"
    if "list" in value.kinds:
        fix = "count its items with '| length', or add them up with '| sum'"
    elif isinstance(value.literal, str) and value.literal.replace(".", "", 1).isdigit():
        fix = "remove the quotes"
    value.expect(kinds.NUMERIC, f"{user} needs a number", fix)
    return exact(value) if "decimal" in value.kinds else value


def exact(value: Value) -> Value:
    """As a decimal."""
    if value.kinds == {"decimal"}:
        return value
    if value.literal is not None:
        return value.derive(f'filters.Decimal("{value.literal}")', kinds.DECIMAL)
    return value.derive(f"filters.decimal({value.code})", kinds.DECIMAL)


def numeric_type(*values: Value) -> Type:
    found = {kind for value in values for kind in value.kinds}
    return kinds.DECIMAL if "decimal" in found else types.NUMBER if "number" in found else types.INTEGER


def bounds(value: Value) -> tuple[float, float]:
    """The least and the most that a number can be."""
    if isinstance(value.literal, int | float):
        return value.literal, value.literal
    ends: list[float] = []
    for member in value.members:
        if isinstance(member, types.Choice) and not isinstance(member.values[0], str):
            ends.append(member.values[0])
        elif member != types.NULL:
            given = member.constraints if isinstance(member, types.Primitive) else types.UNCONSTRAINED
            ends.append(-math.inf if given.minimum is None else given.minimum)
            ends.append(math.inf if given.maximum is None else given.maximum)
    return min(ends, default=-math.inf), max(ends, default=math.inf)


def signed(sign: str, operand: Value) -> Value:
    operand = number(operand, f"'{sign}'")
    if sign == "+":
        return operand
    if isinstance(operand.literal, int | float):
        return operand.constant(-operand.literal)
    return operand.derive(f"-{operand.at(Precedence.POWER)}", numeric_type(operand), level=Precedence.SIGN)


def calculate(left: Value, operator: str, right: Value) -> Value:
    both = (left.usable().kinds | right.usable().kinds) - {"null"}
    if operator == "+" and both == {"string"}:
        return _infix(left.present(), "+", right.present(), types.STRING)
    if operator == "+" and both == {"list"}:
        return chained(left.present(), right.present())
    if operator == "-" and both and both <= {"date", "datetime"}:
        days = _infix(day_of(left.present()), "-", day_of(right.present()), types.INTEGER)
        return days.derive(f"{days.atom}.days", types.INTEGER)
    if operator == "*" and "string" in both and "integer" in both:
        return _repeated(*((left, right) if "string" in left.kinds else (right, left)))
    left, right = number(left, f"'{operator}'"), number(right, f"'{operator}'")
    if operator == "**":
        return _power(left, right)
    guard = divisor_guard(right) if operator in ("/", "//", "%") else None
    type_ = numeric_type(left, right)
    if type_ == kinds.DECIMAL:
        left, right = (exact(side) if "number" in side.kinds else side for side in (left, right))
    elif operator == "/":
        type_ = types.NUMBER
    result = _infix(left, operator, right, type_).guarded(guard)
    if operator == "*":
        return _within_digits(result, left.size + right.size)
    return _within_digits(result, max(left.size, right.size) + 1)


def day_of(value: Value) -> Value:
    if value.kinds == {"datetime"}:
        return value.derive(f"{value.atom}.date()", kinds.DATE)
    return value.expect({"date"}, "a date is needed here", "use a date")


def divisor_guard(divisor: Value) -> str | None:
    least, most = bounds(divisor)
    if least == most == 0:
        raise divisor.mistake(codes.WRONG_OPERAND, "nothing can be divided by zero", "divide by another number")
    return None if least > 0 or most < 0 else nonempty_guard(divisor)


def _infix(left: Value, operator: str, right: Value, type_: Type) -> Value:
    level = _LEVELS[operator]
    code = f"{left.atom if operator == '**' else left.at(level)} {operator} {right.at(Precedence(level + 1))}"
    return left.derive(code, type_, right, level=level)


def _within_digits(value: Value, digits: int) -> Value:
    if digits > limits.DIGITS:
        message = f"this could make a number of more than {limits.DIGITS} digits"
        raise value.mistake(codes.TEMPLATE_LIMIT, message, "use smaller numbers")
    return replace(value, size=digits)


def _power(base: Value, exponent: Value) -> Value:
    if not isinstance(exponent.literal, int) or not 1 <= exponent.literal <= limits.EXPONENT:
        message = f"a power must be a whole number from 1 to {limits.EXPONENT}, written out"
        raise exponent.mistake(codes.TEMPLATE_LIMIT, message, "write a small power, such as '** 2'")
    return _within_digits(_infix(base, "**", exponent, numeric_type(base)), base.size * exponent.literal)


def _repeated(text: Value, times: Value) -> Value:
    text.expect({"string"}, "'*' repeats text", "use text here")
    times.expect({"integer"}, "'*' repeats text a whole number of times", "write a number such as 40")
    most = bounds(times)[1]
    if math.isinf(most):
        message = "text can be repeated only a number of times that has a known limit"
        raise times.mistake(codes.TEMPLATE_LIMIT, message, "write the number out, or give the field a 'max'")
    return replace(_infix(text, "*", times, types.STRING), size=text.size * max(int(most), 1))
