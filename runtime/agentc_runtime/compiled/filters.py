"""What compiled templates need besides plain Python. Generated code reaches the imported types through here too."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from datetime import date, datetime
from decimal import Decimal
from functools import cache
from typing import TypeVar
from uuid import UUID

from pydantic import SecretStr, TypeAdapter

from agentc_runtime._tools.urls import escaped
from agentc_runtime._values.formats import decimal, format_date, format_number, round_down, round_half_up, round_up

__all__ = [
    "UUID",
    "Decimal",
    "Mapping",
    "SecretStr",
    "Sequence",
    "as_json",
    "date",
    "datetime",
    "decimal",
    "equal",
    "escaped",
    "format_date",
    "format_number",
    "indent",
    "matches",
    "narrow",
    "optional_text",
    "present",
    "revealed",
    "round_down",
    "round_half_up",
    "round_up",
    "split",
    "text",
    "title",
    "tojson",
    "truncate",
]

_T = TypeVar("_T")


def text(value: object) -> str:
    """A value as a template prints it."""
    if isinstance(value, str | Decimal | date | UUID):
        return str(value)
    return tojson(value)


def tojson(value: object, indent: int | None = None) -> str:
    plain = _serializer().dump_python(value, mode="json", by_alias=True)
    return json.dumps(plain, ensure_ascii=False, indent=indent)


def optional_text(value: object) -> str | None:
    return None if value is None else text(value)


def as_json(value: object) -> object:
    """Plain data, for a place that takes any JSON."""
    return _serializer().dump_python(value, mode="json", by_alias=True)


def revealed(value: SecretStr | _T) -> str | _T:
    return value.get_secret_value() if isinstance(value, SecretStr) else value


def title(value: str) -> str:
    # str.title would also start a word after an apostrophe or a digit.
    return re.sub(r"[^-\s({\[<]+", lambda word: word[0][0].upper() + word[0][1:].lower(), value)


def truncate(value: str, length: int = 255, killwords: bool = False, end: str = "...", leeway: int = 5) -> str:
    if len(value) <= length + leeway:
        return value
    kept = value[: max(length - len(end), 0)]
    if not killwords and " " in kept:
        kept = kept[: kept.rindex(" ")]
    return kept + end


def indent(value: str, width: int = 4, first: bool = False, blank: bool = False) -> str:
    margin = " " * width
    lines = enumerate(f"{value}\n".splitlines())
    return "\n".join(margin + line if ((line or blank) if number else first) else line for number, line in lines)


def matches(value: str, pattern: str) -> bool:
    return _finder(pattern)(value) is not None


def split(value: str, separator: str | None = None) -> list[str]:
    """An empty text has no parts, and an empty separator is found nowhere."""
    if not value:
        return []
    return [value] if separator == "" else value.split(separator)


def equal(left: object, right: object) -> bool:
    """`==` for values whose types differ. As in JSON, true is not 1."""
    return left == right and isinstance(left, bool) == isinstance(right, bool)


def present(value: _T | None) -> _T:
    """A value that has been tested already, where type checkers do not follow the test."""
    assert value is not None
    return value


def narrow(value: object, class_: type[_T]) -> _T:
    """As `present`, after a test of the value's type."""
    assert isinstance(value, class_)
    return value


@cache
def _serializer() -> TypeAdapter[object]:
    return TypeAdapter(object)


@cache
def _finder(pattern: str) -> Callable[[str], object]:
    from regress import Regex

    return Regex(pattern, "u").find
