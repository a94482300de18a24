"""JSON text, read and written without losing a digit."""

import json
import math
from typing import NoReturn, Self

from pydantic import JsonValue

from agentc_runtime._dataclasses import dataclass
from agentc_runtime._values.problems import InvalidValue, Problem


class WrittenFloat(float):
    """A number that remembers how it was written."""

    text: str

    @classmethod
    def parse(cls, text: str) -> Self:
        number = cls(text)
        if not math.isfinite(number):
            raise ValueError("a number is too large")
        number.text = text
        return number


@dataclass
class ValidationContext:
    """The validation context of a value that came as JSON text."""

    needs_digits: bool = False
    """Set by a validator that was given a `float` and wants a `WrittenFloat`."""


def load(text: str | bytes, *, raw_line_breaks: bool = False) -> JsonValue:
    try:
        data: JsonValue = json.loads(
            text, parse_float=WrittenFloat.parse, parse_constant=_refuse, strict=not raw_line_breaks
        )
    except RecursionError:
        raise InvalidValue([Problem((), "Invalid JSON: it is nested too deeply", text)]) from None
    except ValueError as error:
        raise InvalidValue([Problem((), f"Invalid JSON: {error}", text)]) from None
    return data


def write(data: JsonValue) -> str:
    if isinstance(data, dict):
        return "{" + ",".join(f"{json.dumps(key)}:{write(item)}" for key, item in data.items()) + "}"
    if isinstance(data, list):
        return "[" + ",".join(map(write, data)) + "]"
    return data.text if isinstance(data, WrittenFloat) else json.dumps(data)


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not a JSON value")
