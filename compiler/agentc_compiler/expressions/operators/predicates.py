"""What may follow `is`, or be named in `select` and `reject`, apart from `none` and the comparisons."""

import re

from regress import Regex, RegressError

from agentc_compiler.diagnostics.wording import closest, did_you_mean, listing
from agentc_compiler.expressions import codes
from agentc_compiler.expressions.facts import Facts, Test, only
from agentc_compiler.expressions.values import Precedence, Value
from agentc_compiler.ir import types
from agentc_compiler.ir.types import Type
from agentc_compiler.python.literals import string_literal
from agentc_compiler.types import kinds

OPERATORS = {
    **{sign: sign for sign in ("==", "!=", "<", "<=", ">", ">=", "in")},
    **{"eq": "==", "equalto": "==", "ne": "!=", "lt": "<", "lessthan": "<", "le": "<="},
    **{"gt": ">", "greaterthan": ">", "ge": ">="},
}
ARGUMENTS = dict.fromkeys([*OPERATORS, "divisibleby", "matches"], 1) | dict.fromkeys(
    ["none", "true", "false", "odd", "even"], 0
)
"""How many each built-in test takes."""

TYPE_WORDS = ("string", "integer", "number", "boolean", "decimal", "date", "datetime", "uuid", "list", "map")
_HABITS = {
    "defined": "write 'is not none'",
    "undefined": "write 'is none'",
    "null": "write 'is none'",
    "nil": "write 'is none'",
    "empty": "write 'not VALUE', which holds for an empty text or list",
}
_SUBCLASSES = {"bool": "int", "filters.datetime": "filters.date"}


def type_names(table: types.TypeTable) -> dict[str, str]:
    """The table's names by the names that an author knows."""
    return {name: name for name in table} | {each.spec_name: name for name, each in table.items() if each.spec_name}


def is_type_name(name: str, table: types.TypeTable) -> bool:
    return name in TYPE_WORDS or name in type_names(table)


def unknown_test_fix(name: str, value: Value) -> str:
    if name in _HABITS:
        return _HABITS[name]
    if any(member == types.Choice((name,)) for member in value.members):
        return f"to compare with a value, write '== \"{name}\"'"
    own = [types.describe(member, value.table) for member in value.members if isinstance(member, types.Named)]
    if match := closest(name, [*ARGUMENTS, *TYPE_WORDS, *type_names(value.table)]):
        return did_you_mean(name, match)
    return f"use {listing(own)}" if own else "use 'none' or the name of a type, or compare with '=='"


def is_of_type(value: Value, name: str) -> Test:
    if value.kinds - {"null"} == {"json"}:
        if name not in ("string", "boolean"):
            message = f"a 'json' value can be tested only for 'none', 'string' or 'boolean', not for '{name}'"
            raise value.mistake(codes.WRONG_OPERAND, message, "declare a more exact type for it")
        kept: list[Type] = [types.STRING if name == "string" else types.BOOLEAN]
        rest = list(value.members)
    else:
        kept = matching(value, name)
        rest = [member for member in value.members if member not in kept]
    if not kept:
        message = f"{value.name} is of type {value.described} here, so it is never {name}"
        raise value.mistake(
            codes.IMPOSSIBLE_COMPARISON, message, "test for a type that it can have, or remove the test"
        )
    classes = list(dict.fromkeys(class_ for member in kept for class_ in _classes(member)))
    for other in (class_ for member in rest for class_ in _classes(member)):
        if other in classes or _SUBCLASSES.get(other) in classes:
            message = f"{value.name} is of type {value.described}, and 'is {name}' cannot tell those apart"
            raise value.mistake(codes.WRONG_OPERAND, message, "compare with '==', or make each a type with fields")
    if_true, if_false = only(value, kept), only(value, rest)
    narrowed = Facts(mypy_narrowed=frozenset({value.subject})) if "json" in value.kinds else Facts()
    return Test(f"isinstance({value.code}, {' | '.join(classes)})", Precedence.ATOM, if_true & narrowed, if_false)


def matching(value: Value, name: str) -> list[Type]:
    if name not in type_names(value.table):
        wanted = kinds.NUMERIC if name == "number" else {name}
        return [member for member in value.members if kinds.kind(member) in wanted]
    # The agents of a workflow's steps may each have a type of this name.
    called = [key for key, each in value.table.items() if each.spec_name == name] or [name]
    named = kinds.members(types.Union(tuple(map(types.Named, called))), value.table)
    return [member for member in value.members if member in named and member != types.NULL]


def _classes(member: Type) -> list[str]:
    return ["int", "float"] if kinds.kind(member) == "number" else [kinds.class_of(member)]


def matches(value: Value, pattern: Value) -> Value:
    value.expect({"string"}, "'matches' needs text", "remove it")
    if not isinstance(pattern.literal, str):
        raise pattern.mistake(codes.FILTER_ARGUMENTS, "a pattern must be written out", 'write matches("^[0-9]+$")')
    # As written, so that \b is the edge of a word. A doubled backslash still counts as one.
    token = pattern.place.source.lexemes[pattern.place.node.lineno].text
    written = re.sub(r"""\\([\\'"])""", r"\1", token[1:-1]) if "\\" in token else pattern.literal
    # Unicode mode refuses a needless escape such as `\-`, which still means what the author thinks.
    written = re.sub(r"\\([^0-9A-Za-z])", _strict_escape, written)
    try:
        Regex(written, "u")
    except (RegressError, UnicodeError):
        message = "this is not a valid regular expression"
        fix = r"close each ( [ and {, and write a backslash before one that stands for itself, as in \("
        raise pattern.mistake(codes.FILTER_ARGUMENTS, message, fix) from None
    return value.derive(f"filters.matches({value.code}, {string_literal(written)})", types.BOOLEAN)


def _strict_escape(found: re.Match[str]) -> str:
    return found[0] if found[1] in "^$\\.*+?()[]{}|/" else f"\\u{{{ord(found[1]):x}}}"
