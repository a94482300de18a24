"""The base of generated models."""

import dataclasses
from collections.abc import Mapping
from functools import cache
from typing import Annotated, Literal, TypeAlias, TypeVar, Unpack, get_args, get_origin

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ModelWrapValidatorHandler,
    ValidationError,
    ValidationInfo,
    model_validator,
)
from pydantic.fields import FieldInfo
from pydantic_core import InitErrorDetails, PydanticCustomError

from agentc_runtime._values.codec import BUILDING
from agentc_runtime._values.json_text import ValidationContext

T = TypeVar("T")
M = TypeVar("M", bound="Model")


class Model(BaseModel):
    # JSON uses the spec's names only. Python callers use the attributes' names, or the spec's.

    model_config = ConfigDict(
        strict=True,
        allow_inf_nan=False,
        revalidate_instances="always",
        serialize_by_alias=True,
        protected_namespaces=(),
        defer_build=True,
        # The input of an error about one field may be the whole object, secrets included.
        hide_input_in_errors=True,
    )

    @classmethod
    def model_rebuild(
        cls,
        *,
        force: bool = False,
        raise_errors: bool = True,
        _parent_namespace_depth: int = 2,
        _types_namespace: Mapping[str, object] | None = None,
    ) -> bool | None:
        # Left alone, pydantic would resolve annotations among the local variables of whoever first uses the class.
        with BUILDING:
            return super().model_rebuild(force=force, raise_errors=raise_errors, _types_namespace={})

    def __init_subclass__(cls, **config: Unpack[ConfigDict]) -> None:
        super().__init_subclass__(**config)
        renames = any(isinstance(value, FieldInfo) and value.serialization_alias for value in vars(cls).values())
        if renames and cls.model_config.get("extra") == "allow":
            setattr(cls, _keep_extras_apart.__name__, model_validator(mode="wrap")(_keep_extras_apart))

    @model_validator(mode="before")
    @classmethod
    def _prepare(cls, data: object, info: ValidationInfo) -> object:
        if type(data) is dict and _is_plain(cls):
            return data
        if not _is_json(info) and (fields := _fields_of(data)) is not None:
            renamed = {name: alias for name, alias in _aliases(cls) if alias not in fields}
            data = {renamed.get(name, name): value for name, value in fields.items()} if renamed else fields
        # Stopping at a wrong tag keeps a recursive union from reading each level once for every member.
        for key, tag in _tags(cls):
            if isinstance(data, dict) and data.get(key, tag) != tag:
                wrong = InitErrorDetails(type="literal_error", loc=(key,), input=data[key], ctx={"expected": repr(tag)})
                raise ValidationError.from_exception_data(cls.__name__, [wrong])
        return data


def _keep_extras_apart(cls: type[M], value: object, validate: ModelWrapValidatorHandler[M], /) -> M:
    """To check an instance again pydantic lays its extras over its fields, where `from_` would replace `from`."""
    if not isinstance(value, cls) or not value.model_extra:
        return validate(value)
    clashing = {key: item for key, item in value.model_extra.items() if key in cls.__pydantic_fields__}
    bare = value.model_copy()
    bare.__pydantic_extra__ = {key: item for key, item in value.model_extra.items() if key not in clashing}
    checked = validate(bare)
    checked.__pydantic_extra__ = (checked.model_extra or {}) | clashing
    return checked


@cache
def _aliases(model: type[Model]) -> list[tuple[str, str]]:
    aliases = ((name, field.serialization_alias) for name, field in model.__pydantic_fields__.items())
    return [(name, alias) for name, alias in aliases if alias is not None]


@cache
def _tags(model: type[Model]) -> list[tuple[str, str]]:
    """The fields that allow only one text, with that text."""
    tags = []
    for name, field in model.__pydantic_fields__.items():
        allowed = get_args(field.annotation) if get_origin(field.annotation) is Literal else ()
        if len(allowed) == 1 and isinstance(allowed[0], str):
            tags.append((dict(_aliases(model)).get(name, name), allowed[0]))
    return tags


@cache
def _is_plain(model: type[Model]) -> bool:
    return not (_aliases(model) or _tags(model))


def _fields_of(data: object) -> dict[str, object] | None:
    if BaseModel in type(data).__mro__:  # Several times quicker than asking pydantic's metaclass.
        return vars(data) | (getattr(data, "__pydantic_extra__", None) or {})
    if isinstance(data, Mapping):
        return dict(data)
    if dataclasses.is_dataclass(data) and not isinstance(data, type):
        return {field.name: getattr(data, field.name) for field in dataclasses.fields(data)}
    return None


def _is_json(info: ValidationInfo) -> bool:
    return info.mode == "json" or isinstance(info.context, ValidationContext)


def _refuse_null(value: object, info: ValidationInfo) -> object:
    if value is None and _is_json(info):
        raise PydanticCustomError("null_refused", "Input may be left out, but may not be null")
    return value


def _is_absent(value: object) -> bool:
    return value is None


Omittable: TypeAlias = Annotated[T | None, BeforeValidator(_refuse_null), Field(exclude_if=_is_absent)]
"""A field that JSON may leave out but may not set to null. In Python, None stands for left out."""
