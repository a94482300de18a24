"""Values as text, and pieces of text as one Python expression."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import TypeAlias

from agentc_compiler.expressions import codes
from agentc_compiler.expressions.values import Precedence, Value
from agentc_compiler.ir.types import SECRET, STRING, holds_secret
from agentc_compiler.python.literals import LONG_TEXT, bracketed, string_literal
from agentc_compiler.types import kinds

Piece: TypeAlias = str | Value
"""Text as it stands, or a value from `printable`."""

_FORMATTED = kinds.NUMERIC | {"string", "date", "datetime", "uuid"}


def serialisable(value: Value) -> Value:
    if holds_secret(value.usable().type, value.table):
        raise value.exposed(f"{value.name} holds a secret")
    if kinds.holds_live_object(value.type, value.table):
        message = f"{value.name} holds a file or a live object, which cannot be printed"
        raise value.mistake(codes.WRONG_OPERAND, message, "print its other fields one by one")
    return value


def printable(value: Value) -> Value:
    """A value that an f-string prints as a template should."""
    if value.present().kinds <= _FORMATTED:
        return value
    return value.derive(f"filters.text({serialisable(value).code})", STRING)


def as_string(value: Value) -> Value:
    shown = printable(value)
    return shown if shown.kinds == {"string"} else shown.derive(f"str({shown.code})", STRING)


def revealed(value: Value) -> Value:
    """With a secret as its text."""
    if "secret" not in value.kinds:
        return value
    type_ = kinds.either(*(STRING if member == SECRET else member for member in value.members))
    whole = value.kinds == {"secret"}
    return value.derive(f"{value.atom}.get_secret_value()" if whole else f"filters.revealed({value.code})", type_)


def piece(value: Value) -> Piece:
    """A missing value prints nothing."""
    if isinstance(value.literal, str):
        return value.literal
    return printable(value).or_else(value.constant(""))


def piece_of_url(value: Value) -> Value:
    shown = as_string(revealed(value)).or_else(value.constant(""))
    return shown.derive(f"filters.escaped({shown.code})", STRING)


def concatenated(values: Sequence[Value]) -> Value:
    code, level = joined([piece(value) for value in values], wrap=False)
    return replace(values[0].derive(code, STRING, *values[1:], level=level), guards=())


def joined(pieces: Sequence[Piece], *, wrap: bool) -> tuple[str, Precedence]:
    """`wrap` allows a literal for each line of a long text."""
    terms: list[tuple[str, Precedence]] = []
    for fits, group in groupby(pieces, key=lambda each: isinstance(each, str) or _embedded(each) is not None):
        run = list(group)
        if fits and (len(run) > 1 or isinstance(run[0], str)):
            lines = _lines(run, wrap)
            code = " ".join(lines)
            terms.append((f"({code})" if len(lines) > 1 and len(run) < len(pieces) else code, Precedence.ATOM))
        else:
            strings = (as_string(each) for each in run if isinstance(each, Value))
            terms += [(string.code, string.level) for string in strings]
    if len(terms) <= 1:
        return terms[0] if terms else ('""', Precedence.ATOM)
    return bracketed('"".join([', (code for code, _ in terms), "])"), Precedence.ATOM


def _embedded(value: Value) -> str | None:
    """The code as it can stand inside f"..." on Python 3.11, if it can."""
    code = value.code
    if re.search(r"[\\#'{]", code):
        return None
    return code.replace('"', "'")


def _lines(pieces: Sequence[Piece], wrap: bool) -> list[str]:
    whole = _line(pieces)
    if not wrap or len(whole) <= LONG_TEXT:
        return [whole]
    lines: list[list[Piece]] = [[]]
    for each in pieces:
        for part in re.findall(r".*\n|.+", each) if isinstance(each, str) else [each]:
            lines[-1].append(part)
            if isinstance(part, str) and part.endswith("\n"):
                lines.append([])
    return [_line(line) for line in lines if line]


def _line(pieces: Sequence[Piece]) -> str:
    texts = [each for each in pieces if isinstance(each, str)]
    if len(texts) == len(pieces):
        return string_literal("".join(texts))
    return (
        'f"' + "".join(_escaped(each) if isinstance(each, str) else f"{{{_embedded(each)}}}" for each in pieces) + '"'
    )


def _escaped(text: str) -> str:
    # With an apostrophe in the text, the literal always comes in double quotes.
    return string_literal(f"'{text}")[2:-1].replace("{", "{{").replace("}", "}}")
