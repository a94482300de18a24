"""A spec's values on their way into a database, and a database's values on their way to the types of a spec."""

import math
from base64 import b64decode, b64encode
from contextlib import suppress
from datetime import UTC, date, datetime, time
from decimal import Decimal
from enum import Enum
from typing import Annotated, Literal, get_args, get_origin

from pydantic import BaseModel, JsonValue, RootModel, SecretStr
from pydantic_core import to_json, to_jsonable_python

from agentc_runtime._messages.errors import ToolFailed
from agentc_runtime._tools.sql.query import Value
from agentc_runtime._values import json_text
from agentc_runtime._values.codec import is_model


def plain(bound: Value) -> object:
    """A scalar or a list of scalars. Anything else becomes JSON text."""
    value = bound.value.root if isinstance(bound.value, RootModel) else bound.value
    if isinstance(value, SecretStr):
        value = value.get_secret_value()
    if isinstance(value, Enum):
        value = value.value
    if value is None:
        return None
    if bound.kind == "json" or isinstance(value, BaseModel | dict):
        return as_json(value)
    if isinstance(value, list | tuple):
        if any(isinstance(item, BaseModel | dict) for item in value):
            return as_json(value)
        return [plain(Value(item, bound.kind)) for item in value]
    if bound.kind == "bytes" and isinstance(value, str):
        try:
            return b64decode(value, validate=True)
        except ValueError:
            raise ToolFailed("A value for a column of bytes has to be written in base64.") from None
    return value


def as_json(value: object) -> str:
    return to_json(value, by_alias=True, bytes_mode="base64").decode()


def alternatives(annotation: object) -> list[object]:
    """The types that a union allows, without their constraints."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return alternatives(arguments[0])
    if origin is Literal:
        return [*map(type, arguments)]
    if origin not in (None, list, dict):
        return [each for argument in arguments for each in alternatives(argument)]
    if isinstance(annotation, type) and issubclass(annotation, RootModel):
        annotation.model_rebuild()
        return alternatives(annotation.model_fields["root"].annotation)
    return [annotation]


def item_types(wanted: list[object]) -> list[object]:
    return [each for type_ in wanted if get_origin(type_) is list for each in alternatives(get_args(type_)[0])]


def field_types(wanted: list[object]) -> dict[str, list[object]]:
    found: dict[str, list[object]] = {}
    for type_ in wanted:
        if is_model(type_):
            type_.model_rebuild()
            for name, field in type_.model_fields.items():
                found.setdefault(field.serialization_alias or name, []).extend(alternatives(field.annotation))
    return found


def read(cell: object, wanted: list[object]) -> JsonValue:
    """As JSON. SQLite has only numbers, text and bytes, so the type that is wanted says what they stand for."""
    if cell is None or isinstance(cell, bool):
        return cell
    if isinstance(cell, int | float | Decimal):
        return _number(cell, wanted)
    if isinstance(cell, str):
        return cell if str in wanted else _text(cell, wanted)
    if isinstance(cell, date):
        return _moment(cell, wanted)
    if isinstance(cell, bytes):
        return b64encode(cell).decode()
    if isinstance(cell, list | tuple):
        items = item_types(wanted)
        return [read(item, items) for item in cell]
    data: JsonValue = to_jsonable_python(cell, fallback=str)
    return data


def _number(number: int | float | Decimal, wanted: list[object]) -> JsonValue:
    if not math.isfinite(number):
        return str(number)
    if Decimal in wanted:
        return f"{Decimal(str(number)):f}"
    if int in wanted and number == int(number):
        return int(number)
    if float in wanted:
        return float(number) if isinstance(number, Decimal) else number
    if bool in wanted and number in (0, 1):
        return bool(number)
    if isinstance(number, Decimal):
        return f"{number:f}"
    return str(number) if str in wanted and int not in wanted else number


def _text(text: str, wanted: list[object]) -> JsonValue:
    with suppress(ValueError):
        if date in wanted or datetime in wanted:
            return _moment(datetime.fromisoformat(text), wanted)
        if bool in wanted or any(map(_is_structure, wanted)):
            return json_text.load(text)
    return text


def _is_structure(type_: object) -> bool:
    return get_origin(type_) in (list, dict) or is_model(type_)


def _moment(moment: date, wanted: list[object]) -> str:
    """A time without a zone is taken as UTC, which is how one with a zone is stored."""
    if not isinstance(moment, datetime):
        if datetime not in wanted or date in wanted:
            return moment.isoformat()
        moment = datetime.combine(moment, time())
    if date in wanted and datetime not in wanted and moment.time() == time():
        return moment.date().isoformat()
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).isoformat()
