"""Reading JSON that is still being written into a partial type. What does not fit yet is left out."""

import re
import sys
from contextlib import suppress
from functools import cache
from types import NoneType, SimpleNamespace, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from pydantic import BaseModel, JsonValue
from pydantic_core import from_json, to_json

from agentc_runtime._values.codec import Codec, InvalidValue, is_model

_START = re.compile(r'[{\[]|\A\s*"')
_MISFIT = object()
_DEEPEST = 64


def load_partial(text: str) -> JsonValue:
    """The data so far, after any code fence or words before it. None if there is none yet."""
    if start := _START.search(text):
        # A number at the very end may still grow, and 1 is no part of 100.
        unfinished = text[start.start() :].rstrip("0123456789.-")
        with suppress(ValueError):
            data: JsonValue = from_json(unfinished.encode(), allow_partial="trailing-strings", allow_inf_nan=False)
            return data
    return None


def fit(type_: object, data: JsonValue, depth: int = 0) -> object:
    """`data` as a value of the type, or None."""
    value = _fit(type_, data, depth)
    return None if value is _MISFIT else value


def _fit(type_: object, data: JsonValue, depth: int) -> object:
    if depth > _DEEPEST:
        return _MISFIT
    members = _members(type_)
    if data is None:
        return None if NoneType in members or JsonValue in members else _MISFIT
    if JsonValue in members:
        return data
    if isinstance(data, list):
        item_types = [get_args(member)[0] for member in members if get_origin(member) is list]
        return _fit_list(tuple(item_types), data, depth + 1) if item_types else _MISFIT
    if isinstance(data, dict):
        return _fit_object(members, data, depth + 1)
    if isinstance(data, str) and str in members:
        return data
    for member in members:
        if not is_model(member) and get_origin(member) not in (list, dict):
            with suppress(InvalidValue):
                return _codec(member).parse(to_json(data).decode())
    return _MISFIT


def _fit_list(item_type: object, data: list[JsonValue], depth: int) -> list[object]:
    return [value for item in data if (value := _fit(item_type, item, depth)) is not _MISFIT]


def _fit_object(members: tuple[object, ...], data: dict[str, JsonValue], depth: int) -> object:
    models = [member for member in members if is_model(member)]
    value_types = tuple(get_args(member)[1] for member in members if get_origin(member) is dict)
    model = max(models, key=lambda model: _likeness(model, data), default=None)
    if model is not None and (not value_types or data.keys() <= _fields(model).keys()):
        values = {name: fit(type_, data[key], depth) for key, (name, type_) in _fields(model).items() if key in data}
        instance = model.model_construct()
        vars(instance).update(values)
        instance.model_fields_set.update(values)
        return instance
    if not value_types:
        return _MISFIT
    return {key: value for key, item in data.items() if (value := _fit(value_types, item, depth)) is not _MISFIT}


def _likeness(model: type[BaseModel], data: dict[str, JsonValue]) -> int:
    """Looks one level deep only, so that a recursive union is read once and not once for every member."""
    known = [(type_, data[key]) for key, (_, type_) in _fields(model).items() if key in data]
    return len(known) - sum(len(data) for type_, value in known if _contradicts(type_, value))


def _contradicts(type_: object, value: JsonValue) -> bool:
    members = [member for member in _members(type_) if member is not NoneType]
    if value is None or any(get_origin(member) is not Literal for member in members):
        return False
    return not any(str(allowed).startswith(str(value)) for member in members for allowed in get_args(member))


@cache
def _members(type_: object) -> tuple[object, ...]:
    """The alternatives of a union, or of a tuple of types."""
    if isinstance(type_, tuple):
        return tuple(member for item in type_ for member in _members(item))
    if get_origin(type_) in (Union, UnionType):
        return _members(get_args(type_))
    if type_ is not JsonValue and hasattr(type_, "__value__"):
        # A recursive alias, whose value stands in quotes.
        quoted = SimpleNamespace(__annotations__={"value": type_.__value__})
        return _members(get_type_hints(quoted, vars(sys.modules[type_.__module__]))["value"])
    if hasattr(type_, "__metadata__"):
        return _members(get_args(type_)[0])
    return (NoneType if type_ is None else type_,)


@cache
def _fields(model: type[BaseModel]) -> dict[str, tuple[str, object]]:
    """Each field's Python name and type, by its name in JSON."""
    model.model_rebuild()
    return {field.serialization_alias or name: (name, field.annotation) for name, field in model.model_fields.items()}


@cache
def _codec(type_: object) -> Codec[Any]:
    return Codec(type_)
