"""Filters that write a number or a date as people read it."""

import re
from dataclasses import replace

from agentc_compiler.expressions import codes
from agentc_compiler.expressions.filters.call import Call
from agentc_compiler.expressions.operators import arithmetic
from agentc_compiler.expressions.values import Value
from agentc_compiler.ir.types import STRING
from agentc_compiler.python.literals import string_literal
from agentc_runtime.for_compiler import DATE_PARTS, PATTERN_PIECE, TIME_PARTS

DATE_EXAMPLE = 'format_date("D MMMM YYYY")'
_HOURS = {"HH", "H", "hh", "h"}
_OTHER_PARTS = {"yyyy": "YYYY", "yy": "YY", "Y": "YYYY", "y": "YYYY", "dd": "DD", "d": "D", "SS": "ss"}
_OTHER_PARTS |= {"EEEE": "dddd", "EEE": "ddd", "DDDD": "dddd", "DDD": "ddd", "mmmm": "MMMM", "mmm": "MMM", "a": "A"}
_STRFTIME = {
    **{"Y": "YYYY", "y": "YY", "B": "MMMM", "b": "MMM", "m": "MM", "-m": "M", "d": "DD", "-d": "D", "e": "D"},
    **{"A": "dddd", "a": "ddd", "H": "HH", "-H": "H", "I": "hh", "-I": "h", "M": "mm", "S": "ss", "p": "A", "z": "Z"},
    **{"F": "YYYY-MM-DD", "T": "HH:mm:ss", "R": "HH:mm"},
}
_DIRECTIVE = re.compile(r"%(-?[A-Za-z])")


def format_number(call: Call) -> Value:
    given = call.arguments("decimals", "thousands", "decimal_mark")
    decimals = call.small_number(given, "decimals", 0, 15) or 0
    call.typed(given, thousands="string", decimal_mark="string")
    thousands = given["thousands"].literal if "thousands" in given else ","
    mark = given["decimal_mark"].literal if "decimal_mark" in given else "."
    if mark == "" or (mark is not None and mark == thousands):
        fix = 'give both, as in format_number(2, thousands=".", decimal_mark=",")'
        raise call.mistake("the decimal mark has to be there, and to differ from the mark between thousands", fix)
    value = arithmetic.number(call.value, "'format_number'")
    arguments = [value.code, *(f"{name}={each.code}" for name, each in given.items())]
    written = value.derive(f"filters.format_number({', '.join(arguments)})", STRING, *given.values())
    between = given["thousands"].size if "thousands" in given else 1
    return replace(written, size=written.size + value.size // 3 * between + decimals)


def format_date(call: Call) -> Value:
    if not call.positional and not call.named:
        raise call.mistake("'format_date' needs a pattern", f"write {DATE_EXAMPLE}")
    pattern = call.arguments("pattern", required=1)["pattern"]
    value = call.value.expect({"date", "datetime"}, "'format_date' needs a date", "give it the type date or datetime")
    if not isinstance(pattern.literal, str):
        raise pattern.mistake(codes.FILTER_ARGUMENTS, "the pattern is a text, written out", f"write {DATE_EXAMPLE}")
    if fault := _fault(pattern.literal, has_time=value.kinds == {"datetime"}):
        raise pattern.mistake(codes.FILTER_ARGUMENTS, *fault)
    written = value.derive(f"filters.format_date({value.code}, {pattern.code})", STRING)
    return replace(written, size=3 * pattern.size + 6)


def from_strftime(pattern: str) -> str:
    """The use of `format_date` that does what a pattern such as %d.%m.%Y does, or else an example."""
    directives = _DIRECTIVE.findall(pattern)
    if not directives or not _STRFTIME.keys() >= set(directives):
        return DATE_EXAMPLE
    ours = re.sub(r"%(-?[A-Za-z])|[A-Za-z]+", lambda found: _STRFTIME.get(found[1], f"[{found[0]}]"), pattern)
    return f"format_date({string_literal(ours)})"


def _fault(pattern: str, *, has_time: bool) -> tuple[str, str] | None:
    """What is wrong with a pattern, and what to write."""
    if _DIRECTIVE.search(pattern):
        return "a pattern is written without % signs", f"write {from_strftime(pattern)}"
    if re.search(r"[\[\]]", PATTERN_PIECE.sub("", pattern)):
        return "a square bracket of the pattern has no partner", "put words in a pair of them, as in [at]"
    pieces = [piece for piece in PATTERN_PIECE.finditer(pattern) if piece["part"]]
    parts = [piece[0] for piece in pieces]
    if unknown := [piece for piece in pieces if piece[0] not in DATE_PARTS | TIME_PARTS]:
        return _unknown(unknown[0], pattern)
    if not parts:
        return "the pattern shows no part of the date", f"write {DATE_EXAMPLE}"
    if "mm" in parts and _HOURS.isdisjoint(parts) and "ss" not in parts:
        return "'mm' is the minutes", "write MM for the month"
    if re.search(r"[Hh]:M|M:ss", pattern):
        return "'MM' is the month", "write mm for the minutes"
    if not has_time and (times := [part for part in parts if part in TIME_PARTS]):
        return f"'{times[0]}' is part of a time, which a date does not have", "remove it, or use a datetime"
    if {"h", "hh"} & {*parts} and "A" not in parts:
        return "'h' counts only to 12, and nothing says AM or PM", "write HH for 24 hours, or add A for AM and PM"
    return None


def _unknown(piece: re.Match[str], pattern: str) -> tuple[str, str]:
    word = next(word for word in re.finditer("[A-Za-z]+", pattern) if word.end() > piece.start())[0]
    if all(run[0] in DATE_PARTS | TIME_PARTS | _OTHER_PARTS for run in PATTERN_PIECE.finditer(word)):
        return f"'{piece[0]}' is no part of a date", f"write {_OTHER_PARTS.get(piece[0], piece[0])}"
    fix = f"if it is a word, write [{word}]; the parts are {', '.join([*DATE_PARTS, *TIME_PARTS])}"
    return f"'{word}' is no part of a date", fix
