"""A cell's text as a value of its field's type."""

import re
from collections.abc import Sequence
from contextlib import suppress

from pydantic import JsonValue

from agentc_compiler.ir.types import NULL, Choice, Primitive, Type
from agentc_runtime._core import json_text
from agentc_runtime._core.codec import InvalidValue

_NUMBER = re.compile(r"([+-]?)(?=[.,]?\d)0*(\d*)(?:([.,])(\d+))?([eE][+-]?\d{1,3})?", re.ASCII)
_MAY_BE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_TEXTS = {"date", "datetime", "url", "email", "uuid", "file"}
NUMBERS = {"integer", "number", "decimal"}


def kinds_of(options: Sequence[Type]) -> set[str]:
    return {option.kind for option in options if isinstance(option, Primitive) and option != NULL}


def decimal_mark_in(cell: str) -> str | None:
    """The mark of a number that can be read in only one way."""
    number = _NUMBER.fullmatch(text := _as_number(cell))
    return number[3] if number and not _MAY_BE_THOUSANDS.fullmatch(text) else None


def read_cell(cell: str, options: Sequence[Type], decimal_mark: str | None) -> JsonValue:
    """`options` are the type's alternatives. Text that fits none is left for validation, or raises `ValueError`."""
    text, kinds = cell.strip(), kinds_of(options)
    choices = [value for option in options if isinstance(option, Choice) for value in option.values]
    chosen = [value for value in choices if str(value) == text]
    if len(chosen := chosen or [value for value in choices if str(value).casefold() == text.casefold()]) == 1:
        return chosen[0]
    if "string" in kinds:
        return cell.strip(" ")
    takes_numbers = kinds & NUMBERS or any(type(value) in (int, float) for value in choices)
    if takes_numbers and (number := _NUMBER.fullmatch(_as_number(cell))):
        return _number(number, decimal_mark, is_whole=kinds & NUMBERS == {"integer"})
    if "boolean" in kinds and text.casefold() in _TRUTHS:
        return _TRUTHS[text.casefold()]
    if "json" in kinds:
        with suppress(InvalidValue):
            return json_text.load(text)
        return cell
    if any(not isinstance(option, Primitive | Choice) for option in options):
        if text.startswith(("[", "{")):
            return json_text.load(text)
        if not kinds and not choices:
            raise ValueError('write a list or an object as JSON, such as ["a", "b"]')
    if kinds & NUMBERS and not kinds & _TEXTS and not choices:
        raise ValueError(f"'{text[:40]}' is not a plain number: write it with no unit and no thousands separator")
    return text.replace(" ", "T", 1) if "datetime" in kinds and text[:4].isdigit() else text


def _as_number(cell: str) -> str:
    return cell.strip().replace("\N{MINUS SIGN}", "-")


def _number(number: re.Match[str], decimal_mark: str | None, *, is_whole: bool) -> JsonValue:
    text, (sign, whole, mark, fraction, exponent) = number[0], number.groups("")
    if _MAY_BE_THOUSANDS.fullmatch(text) and (is_whole or mark != decimal_mark):
        raise ValueError(f"'{text}' could be thousands or a fraction: write {sign}{whole}{fraction} or {text}0")
    if exponent and is_whole:
        raise ValueError(f"'{text}' may have lost digits in a spreadsheet: write the number in full")
    return json_text.load(f"{sign.strip('+')}{whole or 0}{mark and '.'}{fraction}{exponent}")
