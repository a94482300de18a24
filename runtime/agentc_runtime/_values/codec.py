"""Values of one type, to and from JSON."""

import re
from collections.abc import Callable, Mapping
from functools import cached_property
from threading import RLock
from typing import Any, Generic, Literal, TypeGuard, TypeVar, cast, overload

from pydantic import BaseModel, JsonValue, TypeAdapter, ValidationError
from pydantic_core import from_json, to_json

from agentc_runtime._values.json_text import ValidationContext, load
from agentc_runtime._values.problems import InvalidValue, Problem, problems_of
from agentc_runtime._values.repairs import repair

__all__ = ["ANYTHING", "Codec", "InvalidValue", "Problem"]

T = TypeVar("T")
Extra = Literal["forbid", "ignore"]
Exact = Callable[[JsonValue], list[Problem]]

_REPAIR_ROUNDS = 8
_LARGE_EXPONENT = re.compile(r"[eE]\+?[0-9]{3}")
# One lock for all, since codecs share classes and pydantic completes a class in place.
BUILDING = RLock()


class Codec(Generic[T]):
    """Checks and converts values of one type. A value that does not fit raises `InvalidValue`.

    `extra` overrides, at every depth, what the models do with unknown fields. `exact` is a further check of the whole
    value as JSON.
    """

    @overload
    def __init__(
        self,
        type_: type[T],
        schema: Mapping[str, object] | None = None,
        *,
        extra: Extra | None = None,
        exact: Exact | None = None,
    ) -> None: ...

    @overload
    def __init__(
        self,
        type_: object,
        schema: Mapping[str, object] | None = None,
        *,
        extra: Extra | None = None,
        exact: Exact | None = None,
    ) -> None: ...

    def __init__(
        self,
        type_: object,
        schema: Mapping[str, object] | None = None,
        *,
        extra: Extra | None = None,
        exact: Exact | None = None,
    ) -> None:
        self.type = type_
        self._schema = schema
        self._extra: Extra | None = extra
        self._exact = exact

    @property
    def schema(self) -> Mapping[str, object]:
        """The JSON Schema that was given, or else pydantic's."""
        if self._schema is None:
            self._schema = self._adapter.json_schema()
        return self._schema

    def parse(self, json_text: str) -> T:
        """The exact check, with no repairs."""
        if "NaN" in json_text or "Infinity" in json_text or _LARGE_EXPONENT.search(json_text):
            load(json_text)  # Refuses the numbers that pydantic's parser would read as not finite.
        try:
            value = self._read(json_text)
        except ValidationError as error:
            unreadable = error.errors()[0]["type"] in ("json_invalid", "string_unicode")
            raise InvalidValue(problems_of(error, None if unreadable else from_json(json_text))) from None
        if self._exact and (problems := self._exact(from_json(json_text))):
            raise InvalidValue(problems)
        return value

    def parse_leniently(self, json_text: str) -> T:
        """Like `parse`, after any repairs that lose nothing."""
        for _ in range(_REPAIR_ROUNDS):
            try:
                return self.parse(json_text)
            except InvalidValue as error:
                if (repaired := repair(json_text, error.problems)) is None:
                    raise
                json_text = repaired
        return self.parse(json_text)

    def validate(self, python_value: object) -> T:
        """Checks a value that Python code made."""
        try:
            value: T = self._adapter.validator.validate_python(python_value, strict=True, extra=self._extra)
        except ValidationError as error:
            raise InvalidValue(problems_of(error, python_value)) from None
        if self._exact and (problems := self._exact(self.dump(value))):
            raise InvalidValue(problems)
        return value

    def fit(self, python_value: object) -> T:
        """Like `validate`, for a value of any class that has what the type needs. Other fields are left out."""
        try:
            return self.validate(python_value)
        except InvalidValue:
            return self._lenient.validate(python_value)

    @cached_property
    def _lenient(self) -> "Codec[T]":
        return Codec(self.type, extra="ignore", exact=self._exact)

    def dump(self, value: T, *, only_given: bool = False) -> JsonValue:
        """Under an `exact` check, what was absent stays absent: the check may refuse a null or default in its place."""
        try:
            data: JsonValue = self._adapter.serializer.to_python(
                value, mode="json", by_alias=True, exclude_unset=only_given or self._exact is not None, warnings=False
            )
        except ValueError as error:
            raise InvalidValue([Problem((), f"Input cannot be written as JSON: {error}", value)]) from None
        return data

    def dump_json(self, value: T, *, only_given: bool = False) -> str:
        return to_json(self.dump(value, only_given=only_given)).decode()

    def _read(self, json_text: str) -> T:
        reading, validator = ValidationContext(), self._adapter.validator
        try:
            value: T = validator.validate_json(json_text, strict=True, extra=self._extra, context=reading)
        except ValidationError:
            if not reading.needs_digits:
                raise
        if reading.needs_digits:
            value = validator.validate_python(load(json_text), strict=True, extra=self._extra, context=reading)
        return value

    @cached_property
    def _adapter(self) -> TypeAdapter[T]:
        """Its validator and serializer are called directly, since its own methods cost as much as a small value."""
        with BUILDING:
            adapter = TypeAdapter(cast("type[T]", self.type))
            adapter.rebuild()
            return adapter


ANYTHING = Codec[object](Any)


def is_model(type_: object) -> TypeGuard[type[BaseModel]]:
    return isinstance(type_, type) and issubclass(type_, BaseModel)
