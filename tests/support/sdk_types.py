"""Checks a request against a vendor SDK's own types, refusing keys that they do not have.

assert_conforms(body, openai.types.chat.completion_create_params.CompletionCreateParams)
"""

from collections.abc import Mapping
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NotRequired, Required, Union, get_args, get_origin

from typing_extensions import get_type_hints, is_typeddict


def assert_conforms(value, hint):
    found = problems(value, hint)
    assert not found, "\n".join(found)


def problems(value, hint, path="body"):
    origin, args = get_origin(hint), get_args(hint)
    if hint is object or hint is Any:
        return []
    if origin in (Annotated, Required, NotRequired):
        return problems(value, args[0], path)
    if hasattr(hint, "__value__"):
        return problems(value, hint.__value__, path)
    if origin in (Union, UnionType):
        return min((problems(value, option, path) for option in args), key=_distance)
    if origin is Literal:
        return [] if value in args else [f"{path}: {value!r} is not one of {args}"]
    if is_typeddict(hint) and isinstance(value, dict):
        return _object_problems(value, hint, path)
    if origin in (dict, Mapping):
        if isinstance(value, dict):
            return [found for key, item in value.items() for found in problems(item, args[1], f"{path}.{key}")]
    elif len(args) == 1 and isinstance(value, list):
        return [found for index, item in enumerate(value) for found in problems(item, args[0], f"{path}[{index}]")]
    if type(value) is (hint or NoneType) or (hint is float and type(value) is int):
        return []
    return [f"{path}: {value!r:.80} is not {hint}"]


def _distance(found):
    """Of a union's options, the one that went wrong deepest down is probably the one that was meant."""
    return min((problem.partition(":")[0].count(".") for problem in found), default=1000) * -1, len(found)


@cache
def _fields(typed_dict):
    return get_type_hints(typed_dict, include_extras=True)


def _is_required(hint):
    origin = get_origin(hint)
    return origin is Required or (origin is Annotated and _is_required(get_args(hint)[0]))


def _object_problems(value, typed_dict, path):
    fields = _fields(typed_dict)
    found = [f"{path}: {name} is missing" for name, hint in fields.items() if _is_required(hint) and name not in value]
    for name, item in value.items():
        found += problems(item, fields[name], f"{path}.{name}") if name in fields else [f"{path}: {name} is unknown"]
    return found
