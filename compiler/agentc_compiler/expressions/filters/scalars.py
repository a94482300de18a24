"""Filters on text, on numbers, and on any value."""

from dataclasses import replace

from agentc_compiler.diagnostics.wording import suggestion
from agentc_compiler.expressions import codes, text
from agentc_compiler.expressions.filters.call import Call
from agentc_compiler.expressions.operators import arithmetic, predicates
from agentc_compiler.expressions.operators.alignment import as_type_of
from agentc_compiler.expressions.values import Precedence, Value
from agentc_compiler.ir import types
from agentc_compiler.ir.types import STRING
from agentc_compiler.types import kinds

_WIDEST = 100
_ROUNDINGS = {"half_up": "round_half_up", "ceil": "round_up", "floor": "round_down"}


def default(call: Call) -> Value:
    given = call.arguments("default_value", "boolean")
    fallback = given.get("default_value", call.value.constant(""))
    return with_default(call.value, fallback, also_empty=call.flag(given, "boolean"))


def with_default(value: Value, fallback: Value, *, also_empty: bool = False) -> Value:
    if value.kinds == {"null"}:
        return fallback
    if value.kinds - {"null"} == {"decimal"} and fallback.kinds <= kinds.NUMERIC:
        fallback = arithmetic.exact(fallback)
    elif isinstance(fallback.literal, str) and fallback.literal[:4].isdigit() and "date" in value.kinds:
        fallback = as_type_of(fallback, value)
    type_ = kinds.either(value.present_type, fallback.type)
    is_empty = fallback.code in ('""', "[]") and len(kinds.members(kinds.widened(type_, value.table), value.table)) == 1
    if also_empty or is_empty:
        value, fallback = value.or_none(), fallback.or_none()
        code = f"{value.at(Precedence.NOT)} or {fallback.at(Precedence.NOT)}"
        return value.derive(code, kinds.either(type_, fallback.type), fallback, level=Precedence.OR)
    if not value.kinds & {"null", "json"}:
        return value.or_else(fallback)
    guard = f"{value.at(Precedence.SUM)} is not None"
    if value.is_path or "json" in value.kinds:
        return replace(value, type=value.present_type).guarded(guard).or_else(fallback)
    return value.derive(f"filters.present({value.code})", value.present_type).guarded(guard).or_else(fallback)


def length(call: Call) -> Value:
    call.arguments()
    value = call.value.expect({"string", "list", "map"}, "'length' needs text, a list or a map", "remove '| length'")
    counted = value.derive(f"len({value.code})", types.Primitive("integer", types.Constraints(minimum=0)))
    return replace(counted, length_of=value, size=len(str(value.size)) + 1)


def _text(call: Call) -> Value:
    fix = f"remove '| {call.name}', or turn the value into text first with '| tojson'"
    if "list" in call.value.kinds:
        fix = f"join the items first with '| join(\", \")', or change each with '| map(\"{call.name}\")'"
    return text.as_string(call.value.expect({"string", "uuid", "date", "datetime"}, f"'{call.name}' needs text", fix))


def change_case(call: Call) -> Value:
    call.arguments()
    value = _text(call)
    return value.derive(
        f"filters.title({value.code})" if call.name == "title" else f"{value.atom}.{call.name}()", STRING
    )


def trim(call: Call) -> Value:
    given = call.arguments("chars")
    call.typed(given, chars="string")
    value = _text(call)
    return value.derive(f"{value.atom}.strip({given['chars'].code if given else ''})", STRING, *given.values())


def replace_text(call: Call) -> Value:
    given = call.arguments("old", "new", "count", required=2)
    call.typed(given, count="integer")
    value, old, new = _text(call), text.as_string(given.pop("old")), text.as_string(given.pop("new"))
    arguments = [old, new, *given.values()]
    replaced = value.derive(f"{value.atom}.replace({', '.join(each.code for each in arguments)})", STRING, *arguments)
    shortest = old.size if old.literal else 1
    return replace(replaced, size=value.size * -(-new.size // shortest) + new.size)


def split(call: Call) -> Value:
    given = call.arguments("separator")
    call.typed(given, separator="string")
    if given and given["separator"].literal == "":
        raise given["separator"].mistake(codes.FILTER_ARGUMENTS, "the separator is empty", 'write split(",")')
    parts = _helper(call, given, "separator")
    # An address is never empty, so it has a first and a last part.
    is_address = all(isinstance(each, types.Primitive) and each.kind in ("email", "url") for each in call.value.members)
    least = types.Constraints(min_length=1) if is_address else types.UNCONSTRAINED
    return replace(parts, type=types.ListOf(STRING, least), count=call.value.size)


def truncate(call: Call) -> Value:
    given = call.arguments("length", "killwords", "end", "leeway")
    call.typed(given, length="integer", killwords="boolean", end="string", leeway="integer")
    return _helper(call, given, "length")


def indent(call: Call) -> Value:
    given = call.arguments("width", "first", "blank")
    call.typed(given, first="boolean", blank="boolean")
    width = call.small_number(given, "width", 0, _WIDEST) or 4
    indented = _helper(call, given, "width")
    return replace(indented, size=indented.size * (1 + width // 4))


def _helper(call: Call, given: dict[str, Value], unnamed: str) -> Value:
    value = _text(call)
    arguments = [value.code, *(each.code if name == unnamed else f"{name}={each.code}" for name, each in given.items())]
    return value.derive(f"filters.{call.name}({', '.join(arguments)})", STRING, *given.values())


def tojson(call: Call) -> Value:
    width = call.small_number(call.arguments("indent"), "indent", 0, _WIDEST)
    value = text.serialisable(call.value).or_none()
    dumped = value.derive(f"filters.tojson({value.code}{'' if width is None else f', indent={width}'})", STRING)
    return replace(dumped, size=2 * value.size + 2)


def matches(call: Call) -> Value:
    return predicates.matches(call.value, call.arguments("pattern", required=1)["pattern"])


def absolute(call: Call) -> Value:
    call.arguments()
    value = arithmetic.number(call.value, "'abs'")
    return value.derive(f"abs({value.code})", arithmetic.numeric_type(value))


def rounded(call: Call) -> Value:
    given = call.arguments("precision", "method")
    places = call.small_number(given, "precision", -15, 15) or 0
    value = arithmetic.number(call.value, "'round'")
    type_ = arithmetic.numeric_type(value)
    method = given["method"].literal if "method" in given else "common"
    if method == "common":
        return value.derive(f"round({value.code}, {places})", type_)
    if not isinstance(method, str) or method not in _ROUNDINGS:
        fix = suggestion(str(method), ("common", *_ROUNDINGS))
        raise given["method"].mistake(codes.FILTER_ARGUMENTS, "this is not a way to round", fix)
    code = f"filters.{_ROUNDINGS[method]}({value.code}, {places})"
    if method == "half_up" and type_ == types.INTEGER:
        return value.derive(f"int({code})", type_)
    return value.derive(code, type_) if type_ == kinds.DECIMAL else value.derive(f"float({code})", types.NUMBER)
