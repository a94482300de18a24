"""Reads a result that does not fit its type, as a service's reply that has drifted from its document.

The parts that fit are read as usual. Using any other part raises `Unreadable`, so that no rule rests on a guess.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from types import UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, cast, get_args, get_origin, get_type_hints

from pydantic import BaseModel, JsonValue
from pydantic_core import to_json
from typing_extensions import TypeAliasType

from agentc_runtime._messages.errors import ModelRetry
from agentc_runtime._values.codec import Codec, InvalidValue, is_model

T = TypeVar("T")


class Unreadable(ModelRetry):
    """So a check that needs the part refuses, and tells the model why."""

    def __init__(self, part: str) -> None:
        super().__init__(f"This cannot be checked, because the service's reply had no usable {part}.")


def is_met(condition: Callable[[T], bool], ctx: T) -> bool:
    """A `when` that cannot be worked out does not hold."""
    try:
        return condition(ctx)
    except Unreadable:
        return False


def read_result(codec: Codec[T], value: JsonValue) -> T:
    """Raises `Unreadable` if it is not even the right kind of value."""
    # pydantic builds a validator by recursion, which many classes that refer to each other are too deep for.
    with suppress(InvalidValue, RecursionError):
        return codec.parse(to_json(value).decode())
    return cast("T", _read(codec.type, value))


def resembles(type_: object, value: JsonValue) -> bool:
    """Whether it is a value of the type that has drifted, and not something else such as an error."""
    for option in _options(type_):
        if is_model(option):
            if isinstance(value, dict) and _resembles_object(option, value):
                return True
        elif (get_origin(option) or option) in (list, dict):
            if isinstance(value, get_origin(option) or option):
                return True
        elif _fits(option, value):
            return True
    return False


def _resembles_object(model: type[BaseModel], value: Mapping[str, JsonValue]) -> bool:
    """An error lacks most of what is required and brings fields of its own, or has `false` where `true` is fixed."""
    fields = _fields(model)
    required = [key for key, (name, _) in fields.items() if model.__pydantic_fields__[name].is_required()]
    missing = sum(key not in value for key in required)
    if missing and (missing == len(required) or (2 * missing >= len(required) and value.keys() - fields.keys())):
        return False
    return not any(value[key] is False and _is_fixed(fields[key][1], True) for key in value.keys() & fields.keys())


def _is_fixed(type_: object, value: object) -> bool:
    options = [_bare(option) for option in _options(type_) if option is not type(None)]
    return len(options) == 1 and get_origin(options[0]) is Literal and get_args(options[0]) == (value,)


def _read(type_: object, value: JsonValue) -> object:
    options = [*_options(type_)]
    models = [option for option in options if is_model(option)]
    if models and isinstance(value, dict):
        return _object(max(models, key=lambda model: _likeness(model, value)), value)
    for option in options:
        with suppress(Unreadable, InvalidValue):
            if get_origin(option) is list:
                if isinstance(value, list):
                    return [_read(get_args(option)[0], item) for item in value]
            elif get_origin(option) is dict:
                if isinstance(value, dict):
                    return {key: _read(get_args(option)[1], item) for key, item in value.items()}
            elif option not in models:
                return _codec(option).parse(to_json(value).decode())
    raise Unreadable("result")


def _likeness(model: type[BaseModel], value: Mapping[str, JsonValue]) -> tuple[int, int]:
    fields = _fields(model)
    shared = value.keys() & fields.keys()
    return sum(isinstance(value[key], str) and _is_fixed(fields[key][1], value[key]) for key in shared), len(shared)


def _object(model: type[BaseModel], value: Mapping[str, JsonValue]) -> BaseModel:
    fields, parts = _fields(model), {}
    for key, (name, type_) in fields.items():
        field = model.__pydantic_fields__[name]
        if key in value:
            with suppress(Unreadable):
                parts[name] = _read(type_, value[key])
        elif not field.is_required():
            parts[name] = field.get_default(call_default_factory=True)
    instance = object.__new__(_with_gaps(model))
    instance.__setstate__(
        {
            "__dict__": parts,
            "__pydantic_fields_set__": {name for key, (name, _) in fields.items() if key in value and name in parts},
            "__pydantic_extra__": {key: item for key, item in value.items() if key not in fields}
            if model.model_config.get("extra") == "allow"
            else None,
            "__pydantic_private__": None,
        }
    )
    return instance


@cache
def _with_gaps(model: type[BaseModel]) -> type[BaseModel]:
    keys = {name: key for key, (name, _) in _fields(model).items()}

    def absent(self: BaseModel, name: str) -> object:
        if name in keys:
            raise Unreadable(f"'{keys[name]}'")
        return cast("Any", model).__getattr__(self, name)

    return type(model.__name__, (model,), {"__module__": model.__module__, "__getattr__": absent})


@cache
def _fields(model: type[BaseModel]) -> dict[str, tuple[str, object]]:
    """The attribute and the type, by the name in JSON."""
    hints = get_type_hints(model, include_extras=True)
    return {info.serialization_alias or name: (name, hints[name]) for name, info in model.__pydantic_fields__.items()}


def _options(type_: object) -> Iterator[Any]:
    """What a value may be. Only plain values keep their limits, since only they are handed to pydantic."""
    bare = _bare(type_)
    if isinstance(bare, TypeAliasType) and bare is not cast("object", JsonValue):
        yield from _options(_aliased(bare))
    elif get_origin(bare) in (Union, UnionType):
        for member in get_args(bare):
            yield from _options(member)
    else:
        yield bare if is_model(bare) or get_origin(bare) in (list, dict) else type_


@cache
def _aliased(alias: TypeAliasType) -> object:
    """Its value stands in quotes, and the names in it are those of its module."""
    holder = type("Holder", (), {"__annotations__": {"value": alias.__value__}, "__module__": alias.__module__})
    return get_type_hints(holder, include_extras=True)["value"]


def _bare(type_: object) -> object:
    return get_args(type_)[0] if get_origin(type_) is Annotated else type_


def _fits(type_: object, value: JsonValue) -> bool:
    """A plain value resembles another of its kind, whatever the limits or the allowed values."""
    bare = _bare(type_)
    kinds = {type(allowed) for allowed in get_args(bare)} if get_origin(bare) is Literal else {bare}
    return type(value) in kinds or JsonValue in kinds or (type(value) in (int, float) and bool(kinds & {int, float}))


@cache
def _codec(type_: object) -> Codec[object]:
    return Codec(type_)
