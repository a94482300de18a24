"""A cell's text as a value of its field's type."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from pydantic import JsonValue

from agentc_commands.batch.formats.dates import has_short_year
from agentc_commands.batch.formats.spelling import Ambiguous, Spelling, in_zone
from agentc_commands.batch.formats.table import TypedCell
from agentc_compiler.ir.types import NULL, Choice, Primitive, Type
from agentc_runtime.for_commands import InvalidValue, json_text

_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_TEXTS = {"date", "datetime", "url", "email", "uuid", "file"}
DATES = {"date", "datetime"}
NUMBERS = {"integer", "number", "decimal"}


def kinds_of(options: Sequence[Type]) -> set[str]:
    return {option.kind for option in options if isinstance(option, Primitive) and option != NULL}


def takes_numbers(options: Sequence[Type]) -> bool:
    choices = (value for option in options if isinstance(option, Choice) for value in option.values)
    return bool(kinds_of(options) & NUMBERS) or any(type(value) in (int, float) for value in choices)


def read_cell(cell: str, options: Sequence[Type], spelling: Spelling) -> JsonValue:
    """`options` are the type's alternatives. Text that fits none is left for validation, or raises `ValueError`."""
    text, kinds = cell.strip(), kinds_of(options)
    typed = cell.kind if isinstance(cell, TypedCell) else None
    if typed == "error":
        raise ValueError(f"the cell holds the error {text}")
    choices = [value for option in options if isinstance(option, Choice) for value in option.values]
    chosen = [value for value in choices if str(value) == text]
    if len(chosen := chosen or [value for value in choices if str(value).casefold() == text.casefold()]) == 1:
        return chosen[0]
    if "string" in kinds:
        return cell.strip(" ")
    is_whole = kinds & NUMBERS == {"integer"}
    if takes_numbers(options) and (number := text if typed == "number" else spelling.number(text, is_whole=is_whole)):
        if is_whole and "e" in number.lower():
            raise ValueError(f"'{text}' may have lost digits in a spreadsheet: write the number in full")
        return json_text.load(number)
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
        raise ValueError(f"'{text[:40]}' is not a plain number: write it with no unit")
    if not kinds & DATES:
        return text
    written = _date(text, kinds, spelling)
    if "datetime" not in kinds or ("date" in kinds and "T" not in written):
        return written
    return _with_zone(written, spelling, is_typed=typed == "date")


def _with_zone(written: str, spelling: Spelling, *, is_typed: bool) -> str:
    """A day alone is its midnight, which is how a workbook gives that time."""
    try:
        time = datetime.fromisoformat(written)
    except ValueError:
        return written
    if time.tzinfo:
        return written
    if spelling.zone:
        return in_zone(time, spelling.zone)
    # No time in a workbook has a zone, so there it is not the mistake of one row.
    problem = Ambiguous if is_typed else ValueError
    raise problem(f"'{written}' has no time zone. Say which is meant, as in --timezone Europe/Berlin")


def _date(text: str, kinds: set[str], spelling: Spelling) -> str:
    if has_short_year(text):
        raise ValueError(f"'{text[:40]}' does not show its century: write the year with four digits")
    if not (written := spelling.date(text)):
        return text.replace(" ", "T", 1) if "datetime" in kinds and text[:4].isdigit() else text
    return written if "datetime" in kinds else written.removesuffix("T00:00:00")
