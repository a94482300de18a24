"""The filters by name."""

from collections.abc import Callable, Sequence

from agentc_compiler.diagnostics import Mistake
from agentc_compiler.diagnostics.wording import closest, did_you_mean
from agentc_compiler.expressions import codes
from agentc_compiler.expressions.filters import formats as format_filters
from agentc_compiler.expressions.filters import lists as list_filters
from agentc_compiler.expressions.filters import scalars as scalar_filters
from agentc_compiler.expressions.filters.call import Call
from agentc_compiler.expressions.values import Value
from agentc_compiler.python.literals import string_literal

FILTERS: dict[str, Callable[[Call], Value]] = {
    "abs": scalar_filters.absolute,
    "default": scalar_filters.default,
    "first": list_filters.first_or_last,
    "format_date": format_filters.format_date,
    "format_number": format_filters.format_number,
    "indent": scalar_filters.indent,
    "join": list_filters.join,
    "last": list_filters.first_or_last,
    "length": scalar_filters.length,
    "list": list_filters.to_list,
    "lower": scalar_filters.change_case,
    "map": list_filters.mapped,
    "matches": scalar_filters.matches,
    "max": list_filters.min_or_max,
    "min": list_filters.min_or_max,
    "reject": list_filters.select_or_reject,
    "rejectattr": list_filters.select_or_reject,
    "replace": scalar_filters.replace_text,
    "round": scalar_filters.rounded,
    "select": list_filters.select_or_reject,
    "selectattr": list_filters.select_or_reject,
    "sort": list_filters.sort,
    "split": scalar_filters.split,
    "sum": list_filters.total,
    "title": scalar_filters.change_case,
    "tojson": scalar_filters.tojson,
    "trim": scalar_filters.trim,
    "truncate": scalar_filters.truncate,
    "upper": scalar_filters.change_case,
}
_OTHER_NAMES = {
    **dict.fromkeys(("len", "count", "size"), "length"),
    **dict.fromkeys(("json", "dump", "dumps", "pprint"), "tojson"),
    **dict.fromkeys(("toUpperCase", "upcase"), "upper"),
    **dict.fromkeys(("toLowerCase", "downcase"), "lower"),
    **dict.fromkeys(("explode", "splitlines", "rsplit"), "split"),
    "int": "round",
    **{"d": "default", "strip": "trim", "capitalize": "title", "keys": "list"},
}
_FOR_DATES = {"strftime", "date", "datetime", "time", "dateformat", "date_format", "datetimeformat", "format_datetime"}
_FOR_DATES |= {"formatDate", "isoformat", "toLocaleDateString"}
_FOR_NUMBERS = {"toFixed", "floatformat", "number_format", "numberformat", "formatNumber", "intcomma", "toLocaleString"}
_FOR_NUMBERS |= {"currency", "money", "format_currency", "number"}
_INSTEAD = {
    **dict.fromkeys(("safe", "escape", "e", "string", "str"), "remove it: values are printed as they are"),
    **dict.fromkeys(("items", "values", "dictsort"), "write {% for key in MAP | list %} and then MAP[key]"),
    **dict.fromkeys(("contains", "includes"), "write 'PART in WHOLE'"),
    "urlencode": "remove it: values in a request are escaped for their place",
    "startswith": "write '| matches(\"^START\")'",
    "endswith": "write '| matches(\"END$\")'",
    "get": "write 'MAP[\"key\"] | default(...)'",
    "reverse": "write 'LIST[::-1]'",
    "range": "write the list out, as in [1, 2, 3]",
    "now": "write 'run.today'",
}


def apply(call: Call) -> Value:
    if call.name not in FILTERS:
        message = f"there is no filter '{call.name}'"
        pattern = call.positional[0].literal if call.positional else None
        fix = suggest_replacement(call.name, pattern=pattern, is_date=bool(call.value.kinds & {"date", "datetime"}))
        raise Mistake(codes.UNKNOWN_FILTER, call.place.name_span, message, fix)
    if call.name == "default":
        call.value.passable()
    else:
        call.value.usable()
    return FILTERS[call.name](call)


def suggest_replacement(
    name: str,
    subject: str | None = None,
    *,
    pattern: object = None,
    is_date: bool = False,
    arguments: Sequence[str] = (),
) -> str:
    """What to write for a filter, a function or a method that does not exist. `pattern` is its first argument."""
    start = f"write '{subject or 'VALUE'} |"
    if name in _FOR_DATES or (name == "format" and is_date):
        return f"{start} {format_filters.from_strftime(str(pattern))}'"
    if name == "format":
        return f"write 'NUMBER | format_number(2)' or 'DATE | {format_filters.DATE_EXAMPLE}', and join texts with '~'"
    if name in _FOR_NUMBERS:
        return f"{start} format_number({pattern if type(pattern) is int else 2})'"
    if name == "split" and isinstance(pattern, str):
        return f"{start} split({string_literal(pattern)})'"
    if name in _INSTEAD:
        return _INSTEAD[name]
    if match := _OTHER_NAMES.get(name) or closest(name, FILTERS):
        given = f"({', '.join(arguments)})" if arguments and match == name else ""
        return f"write '{subject} | {match}{given}'" if subject else did_you_mean(name, match)
    return f"use one of the filters: {', '.join(FILTERS)}"
