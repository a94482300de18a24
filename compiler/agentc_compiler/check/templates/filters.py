"""The filters by name."""

from collections.abc import Callable

from agentc_compiler.check.templates import codes, list_filters, scalar_filters
from agentc_compiler.check.templates.calls import Call
from agentc_compiler.check.templates.values import Value
from agentc_compiler.diagnostics import Mistake
from agentc_compiler.diagnostics.wording import closest

FILTERS: dict[str, Callable[[Call], Value]] = {
    "abs": scalar_filters.absolute,
    "default": scalar_filters.default,
    "first": list_filters.end,
    "indent": scalar_filters.indent,
    "join": list_filters.join,
    "last": list_filters.end,
    "length": scalar_filters.length,
    "list": list_filters.to_list,
    "lower": scalar_filters.change_case,
    "map": list_filters.mapped,
    "matches": scalar_filters.matches,
    "max": list_filters.extreme,
    "min": list_filters.extreme,
    "reject": list_filters.chosen,
    "rejectattr": list_filters.chosen,
    "replace": scalar_filters.replace_text,
    "round": scalar_filters.rounded,
    "select": list_filters.chosen,
    "selectattr": list_filters.chosen,
    "sort": list_filters.sort,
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
    **dict.fromkeys(("int", "toFixed"), "round"),
    **{"d": "default", "strip": "trim", "capitalize": "title", "keys": "list"},
}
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
        raise Mistake(codes.UNKNOWN_FILTER, call.place.name_span, message, instead_of(call.name))
    if call.name == "default":
        call.value.passable()
    else:
        call.value.usable()
    return FILTERS[call.name](call)


def instead_of(name: str, subject: str | None = None) -> str:
    """What to write for a filter, a function or a method that does not exist."""
    if name in _INSTEAD:
        return _INSTEAD[name]
    if match := _OTHER_NAMES.get(name) or closest(name, FILTERS):
        return f"write '{subject} | {match}'" if subject else f"did you mean '{match}'?"
    return f"use one of the filters: {', '.join(FILTERS)}"
