"""Filters on lists."""

from dataclasses import replace
from functools import partial

from agentc_compiler.diagnostics.source import Span
from agentc_compiler.expressions import codes, text
from agentc_compiler.expressions.facts import truth
from agentc_compiler.expressions.filters.call import Call
from agentc_compiler.expressions.filters.scalars import with_default
from agentc_compiler.expressions.operators import access, arithmetic
from agentc_compiler.expressions.values import Precedence, Value
from agentc_compiler.ir import types
from agentc_compiler.ir.types import ListOf
from agentc_compiler.types import kinds
from agentc_compiler.types.references import record_field, record_type

_ORDERED = (kinds.NUMERIC, {"string"}, {"date"}, {"datetime"}, {"boolean"})


def _item(call: Call) -> Value:
    fix = "take its keys first with '| list'" if "map" in call.value.kinds else f"remove '| {call.name}'"
    return call.value.expect({"list"}, f"'{call.name}' needs a list", fix).item(call.context.variable)


def _attribute(call: Call, item: Value, path: Value | None) -> Value:
    """Follows `attribute="address.city"`."""
    if path is None:
        return item
    if not isinstance(path.literal, str):
        raise path.mistake(codes.FILTER_ARGUMENTS, "this must be the name of a field", "write the name in quotes")
    whole = any(path.literal in kinds.fields(member, item.table) for member in item.members)
    start = 0
    try:
        for name in [path.literal] if whole else path.literal.split("."):
            for field in filter(None, (kinds.fields(member, item.table).get(name) for member in item.members)):
                record_field(call.report, partial(_in_quotes, path, start, len(name)), field, item.table)
            start += len(name) + 1
            item = replace(access.field(item, name), label=f"the field '{name}'", place=path.place)
    except access.UnknownField as unknown:
        raise unknown.at(path.place.span) from None
    return item


def _in_quotes(text: Value, start: int, length: int) -> Span:
    source = text.place.source
    first = source.extent(text.place.node)[0] + 1 + start
    return source.span(first, first + length)


def _each(call: Call, result: Value, condition: str | None = None) -> Value:
    """A list comprehension over the filter's value."""
    source, variable = call.value, call.context.variable
    if result.code == variable and condition is None:
        return source
    generator = f"{result.code} for {variable} in {source.at(Precedence.OR)}{f' if {condition}' if condition else ''}"
    listed = source.derive(f"[{generator}]", ListOf(result.type))
    return replace(listed, generator=generator, size=result.size + max(result.size - source.size, 0) * source.count)


def first_or_last(call: Call) -> Value:
    call.arguments()
    return access.item_at(access.sequence(call.value, f"'{call.name}'"), 0 if call.name == "first" else -1)


def to_list(call: Call) -> Value:
    call.arguments()
    value = call.value
    if "list" in value.kinds:
        return value.expect({"list"}, "'list' needs a list", "remove '| list'")
    value.expect({"map", "string"}, "'list' needs a list, a map or text", "remove '| list'")
    count = value.size if "string" in value.kinds else value.count
    return replace(value.derive(f"list({value.code})", ListOf(types.STRING)), count=count, listed=value.code)


def join(call: Call) -> Value:
    given = call.arguments("d", "attribute")
    separator = text.as_string(given.get("d", call.value.constant("")))
    item = text.as_string(_attribute(call, _item(call), given.get("attribute")))
    items = _each(call, item.or_else(item.constant("")))
    joined = items.derive(f"{separator.atom}.join({items.generator or items.code})", types.STRING, separator)
    return replace(joined, size=items.size + separator.size * items.count)


def total(call: Call) -> Value:
    given = call.arguments("attribute", "start")
    item = arithmetic.number(_attribute(call, _item(call), given.get("attribute")).or_none(), "'sum'")
    items, type_ = _each(call, item), arithmetic.numeric_type(item)
    if type_ == kinds.DECIMAL:
        summed = items.derive(
            f"sum({f'({items.generator})' if items.generator else items.code}, filters.Decimal(0))", type_
        )
    else:
        summed = items.derive(f"sum({items.generator or items.code})", type_)
    return arithmetic.calculate(given["start"], "+", summed) if "start" in given else summed


def _sort_key(call: Call, given: dict[str, Value]) -> str:
    """The `key` argument with its comma, or nothing."""
    item = _item(call)
    key = _attribute(call, item, given.get("attribute")).or_none().present()
    if not any(key.kinds <= allowed for allowed in _ORDERED):
        fix = f'name the field to go by: {call.name}(attribute="FIELD")' if "object" in key.kinds else "use one type"
        message = f"'{call.name}' needs numbers, texts or dates, but {key.name} is of type {key.described}"
        raise key.mistake(codes.WRONG_OPERAND, message, fix)
    code = key.code
    if not call.flag(given, "case_sensitive") and key.kinds == {"string"}:
        code = f"{key.atom}.lower()"
    return "" if code == item.code else f", key=lambda {item.code}: {code}"


def sort(call: Call) -> Value:
    given = call.arguments("reverse", "case_sensitive", "attribute")
    call.typed(given, reverse="boolean")
    key, reverse = _sort_key(call, given), [given["reverse"]] if "reverse" in given else []
    code = f"sorted({call.value.listed or call.value.code}{key}{''.join(f', reverse={each.code}' for each in reverse)})"
    return call.value.derive(code, call.value.type, *reverse)


def min_or_max(call: Call) -> Value:
    key = _sort_key(call, call.arguments("case_sensitive", "attribute"))
    value = call.value
    return value.derive(f"{call.name}({value.code}{key})", _item(call).type).guarded(access.length_guard(value, 1))


def mapped(call: Call) -> Value:
    item = _item(call)
    if not call.positional:
        if "attribute" not in call.named:
            raise call.mistake("'map' needs a field or a filter", 'write map(attribute="FIELD") or map("upper")')
        given = call.arguments("attribute", "default")
        result = _attribute(call, item, given["attribute"])
        if "default" in given:
            result = with_default(result, given["default"])
        return _each(call, result.or_none())
    name, *rest = call.positional
    if not isinstance(name.literal, str):
        raise name.usable().mistake(codes.FILTER_ARGUMENTS, "this must be the name of a filter", 'write map("upper")')
    if any(name.literal in kinds.fields(member, item.table) for member in item.members):
        message, fix = f"'{name.literal}' is a field, not a filter", f'write map(attribute="{name.literal}")'
        raise name.mistake(codes.FILTER_ARGUMENTS, message, fix)
    inner = replace(call, name=name.literal, value=item, positional=rest, place=name.place)
    return _each(call, call.apply(inner).or_none())


def select_or_reject(call: Call) -> Value:
    """`select`, `reject`, `selectattr` and `rejectattr`."""
    item = subject = _item(call)
    arguments = [argument.usable() for argument in call.positional]
    by_field, rejects = call.name.endswith("attr"), call.name.startswith("reject")
    if call.named or (by_field and not arguments):
        example = '"status", "==", "open"' if by_field else '">", 0'
        raise call.mistake(f"'{call.name}' takes its values in order, without names", f"write {call.name}({example})")
    if by_field:
        subject = _attribute(call, item, arguments.pop(0))
    if not arguments:
        test = truth(subject).negated() if rejects else truth(subject)
    elif isinstance(name := arguments[0].literal, str):
        record_type(call.report, name, partial(_in_quotes, arguments[0], 0, len(name)), item.table)
        test = call.context.test(subject, name, arguments[1:], arguments[0].place, negated=rejects)
    else:
        raise arguments[0].mistake(codes.FILTER_ARGUMENTS, "this must be the name of a test", 'put "==" before it')
    return _each(call, test.if_true.apply(item), test.at(Precedence.OR))
