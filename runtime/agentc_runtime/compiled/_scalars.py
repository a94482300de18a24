"""Numbers and formatted text, read as JSON Schema reads them."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, date, datetime
from decimal import Decimal
from functools import cache
from typing import Annotated, TypeAlias
from uuid import UUID

from pydantic import AfterValidator, BeforeValidator, GetPydanticSchema, SecretStr, Strict, ValidationInfo
from pydantic_core import CoreSchema, PydanticCustomError, PydanticKnownError, core_schema

from agentc_runtime._values.json_text import ValidationContext, WrittenFloat

_LARGEST_EXACT_FLOAT = 2**53 - 1
_DECIMAL = re.compile(r"-?\d+(\.\d+)?([eE][+-]?\d{1,3})?", re.ASCII)
_DATE = re.compile(r"\d{4}-\d\d-\d\d", re.ASCII)
# Python 3.14 reads the hour 24, which JSON Schema refuses.
_DATETIME = re.compile(
    r"(\d{4}-\d\d-\d\dT(?!24)\d\d:\d\d):(\d\d)(\.\d+)?(Z|[+-]\d\d:[0-5]\d)", re.ASCII | re.IGNORECASE
)
_UUID = re.compile(r"[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")


def as_decimal(number: float) -> Decimal:
    """The number as it is written, not the binary fraction that stands for it."""
    if isinstance(number, WrittenFloat):
        return Decimal(number.text)
    return Decimal(float.__repr__(number) if isinstance(number, float) else number)


def _integer(value: object) -> object:
    return int(as_decimal(value)) if isinstance(value, float) and value.is_integer() else value


def _number_schema(_source: object, _handler: object) -> CoreSchema:
    return core_schema.union_schema(
        [
            core_schema.float_schema(strict=True, ge=-_LARGEST_EXACT_FLOAT, le=_LARGEST_EXACT_FLOAT),
            core_schema.int_schema(strict=True),
            core_schema.float_schema(strict=True, allow_inf_nan=False),
        ],
        mode="left_to_right",
        custom_error_type="float_type",
    )


def _decimal(value: object, info: ValidationInfo) -> Decimal:
    if isinstance(value, Decimal):
        return value
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        raise PydanticKnownError("float_type")
    if isinstance(value, str):
        if not _DECIMAL.fullmatch(value):
            raise _should_be("a number, such as 12.50")
        return Decimal(value)
    if isinstance(value, float) and isinstance(info.context, ValidationContext):
        info.context.needs_digits = True
    return as_decimal(value)


def _date(value: object) -> object:
    if not isinstance(value, str):
        return value
    with suppress(ValueError):
        if _DATE.fullmatch(value):
            return date.fromisoformat(value)
    raise _should_be("a real date, written like 2026-01-31")


def _datetime(value: object) -> object:
    if isinstance(value, datetime) and value.utcoffset() is None:
        raise PydanticKnownError("timezone_aware")
    if not isinstance(value, str):
        return value
    with suppress(ValueError, OverflowError):
        if parts := _DATETIME.fullmatch(value):
            if parts[2] != "60":
                return datetime.fromisoformat(value.upper())
            # Python has no leap second, so it becomes the last instant before it.
            moment = datetime.fromisoformat(f"{parts[1]}:59.999999{parts[4]}".upper())
            if f"{moment.astimezone(UTC):%H:%M}" == "23:59":
                return moment
    raise _should_be("a real date and time with its zone, written like 2026-01-31T09:30:00Z")


def _uuid(value: object) -> object:
    if not isinstance(value, str):
        return value
    if not _UUID.fullmatch(value):
        raise _should_be("a UUID, written like 123e4567-e89b-12d3-a456-426614174000")
    return UUID(value)


def _url(text: str) -> str:
    if not _format_check("uri")(text):
        raise _should_be("a URL, written like https://example.com/page")
    return text


def _email(text: str) -> str:
    if not _format_check("email")(text):
        raise _should_be("an email address")
    return text


@cache
def _format_check(name: str) -> Callable[[str], bool]:
    import jsonschema_rs  # Slow to import, so only for the agents that need it.

    return jsonschema_rs.Draft202012Validator({"format": name}, validate_formats=True).is_valid


def _should_be(expected: str) -> PydanticCustomError:
    return PydanticCustomError("format", "Input should be {expected}", {"expected": expected})


Integer: TypeAlias = Annotated[int, BeforeValidator(_integer)]
Number: TypeAlias = Annotated[float, GetPydanticSchema(_number_schema)]
"""An integer that a float cannot hold exactly stays an `int`."""
ExactDecimal: TypeAlias = Annotated[Decimal, BeforeValidator(_decimal)]
Date: TypeAlias = Annotated[date, BeforeValidator(_date)]
DateTime: TypeAlias = Annotated[datetime, BeforeValidator(_datetime)]
Uuid: TypeAlias = Annotated[UUID, BeforeValidator(_uuid)]
Secret: TypeAlias = Annotated[SecretStr, Strict(False)]
Url: TypeAlias = Annotated[str, AfterValidator(_url)]
Email: TypeAlias = Annotated[str, AfterValidator(_email)]
