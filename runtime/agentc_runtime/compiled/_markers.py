"""Checks that go beside a type in `Annotated`."""

from collections.abc import Callable
from decimal import Decimal
from functools import cache
from typing import get_origin

from pydantic import GetCoreSchemaHandler
from pydantic_core import CoreSchema, PydanticCustomError, PydanticKnownError, core_schema
from typing_extensions import get_protocol_members, is_protocol

from agentc_runtime._dataclasses import dataclass
from agentc_runtime.compiled._scalars import as_decimal


@dataclass(frozen=True, kw_only=True)
class Constraints:
    """Bounds on a number, or on text or a list as it was given."""

    min: float | None = None
    max: float | None = None
    min_length: int | None = None
    max_length: int | None = None
    pattern: str | None = None

    def __get_pydantic_core_schema__(self, source: object, handler: GetCoreSchemaHandler) -> CoreSchema:
        if self.min is None and self.max is None:
            return core_schema.no_info_before_validator_function(self._check_given, handler(source))
        return core_schema.no_info_after_validator_function(self._check_number, handler(source))

    def _check_number(self, number: float | Decimal) -> float | Decimal:
        exact = number if isinstance(number, Decimal) else as_decimal(number)
        if self.min is not None and exact < as_decimal(self.min):
            raise _broken(f"be at least {self.min}")
        if self.max is not None and exact > as_decimal(self.max):
            raise _broken(f"be at most {self.max}")
        return number

    def _check_given(self, value: object) -> object:
        if isinstance(value, str | list):
            unit = "character" if isinstance(value, str) else "item"
            if self.min_length is not None and len(value) < self.min_length:
                raise _broken(f"have at least {_count(self.min_length, unit)}")
            if self.max_length is not None and len(value) > self.max_length:
                raise _broken(f"have at most {_count(self.max_length, unit)}")
        if isinstance(value, str) and self.pattern is not None and _searcher(self.pattern)(value) is None:
            raise _broken(f"match the pattern {self.pattern}")
        return value


class OneOf:
    """Allowed values, compared as JSON compares them: 1.0 is 1, and true is not."""

    def __init__(self, *values: str | float | bool) -> None:
        self._values = {(isinstance(value, bool), value): value for value in values}

    def __get_pydantic_core_schema__(self, _source: object, _handler: object) -> CoreSchema:
        return core_schema.no_info_after_validator_function(self._check, core_schema.any_schema())

    def __get_pydantic_json_schema__(self, _schema: object, _handler: object) -> dict[str, object]:
        return {"enum": list(self._values.values())}

    def _check(self, value: object) -> object:
        if isinstance(value, str | int | float) and (key := (isinstance(value, bool), value)) in self._values:
            return self._values[key]
        words = (str(allowed).lower() if is_bool else repr(allowed) for is_bool, allowed in self._values)
        raise PydanticKnownError("literal_error", {"expected": " or ".join(words)})


class Instance:
    """A live object, which is checked for its class and kept as it is."""

    @classmethod
    def __get_pydantic_core_schema__(cls, source: type, _handler: object) -> CoreSchema:
        def check(value: object) -> object:
            if not _is_instance(value, get_origin(source) or source):
                raise PydanticKnownError("is_instance_of", {"class": getattr(source, "__name__", str(source))})
            return value

        return core_schema.no_info_after_validator_function(check, core_schema.any_schema())


def _is_instance(value: object, class_: type) -> bool:
    if is_protocol(class_):
        return all(hasattr(type(value), name) or hasattr(value, name) for name in get_protocol_members(class_))
    try:
        return isinstance(value, class_)
    except TypeError:
        return True  # A type that only a type checker can judge, such as a TypedDict.


@cache
def _searcher(pattern: str) -> Callable[[str], object]:
    import regress

    try:
        return regress.Regex(pattern, "u").find
    except regress.RegressError:
        # Real schemas are full of escapes such as `\-`, which only the older syntax allows.
        return regress.Regex(pattern).find


def _broken(rule: str) -> PydanticCustomError:
    return PydanticCustomError("limit", "Input should {rule}", {"rule": rule})


def _count(number: int, unit: str) -> str:
    return f"{number} {unit}{'' if number == 1 else 's'}"
