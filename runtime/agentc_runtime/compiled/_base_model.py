"""The base of generated models."""

import dataclasses
from collections.abc import Mapping
from typing import Annotated, TypeAlias, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationInfo, model_validator
from pydantic_core import PydanticCustomError

from agentc_runtime._core.json_text import Reading

T = TypeVar("T")


class Model(BaseModel):
    # JSON uses the spec's names only. Python callers use the attributes' names, or the spec's.

    model_config = ConfigDict(
        strict=True,
        allow_inf_nan=False,
        revalidate_instances="always",
        serialize_by_alias=True,
        protected_namespaces=(),
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _by_spec_names(cls, data: object, info: ValidationInfo) -> object:
        if _is_json(info):
            return data
        fields = data if type(data) is dict else _fields_of(data)
        if fields is None:
            return data
        aliases = ((name, field.serialization_alias) for name, field in cls.__pydantic_fields__.items())
        renamed = {name: alias for name, alias in aliases if alias is not None and alias not in fields}
        return {renamed.get(name, name): value for name, value in fields.items()} if renamed else fields


def _fields_of(data: object) -> dict[str, object] | None:
    if isinstance(data, BaseModel):
        return dict(iter(data))  # Without `iter`, a field named `keys` would make it pass for a mapping.
    if isinstance(data, Mapping):
        return dict(data)
    if dataclasses.is_dataclass(data) and not isinstance(data, type):
        return {field.name: getattr(data, field.name) for field in dataclasses.fields(data)}
    return None


def _is_json(info: ValidationInfo) -> bool:
    return info.mode == "json" or isinstance(info.context, Reading)


def _refuse_null(value: object, info: ValidationInfo) -> object:
    if value is None and _is_json(info):
        raise PydanticCustomError("null_refused", "Input may be left out, but may not be null")
    return value


def _is_absent(value: object) -> bool:
    return value is None


Omittable: TypeAlias = Annotated[T | None, BeforeValidator(_refuse_null), Field(exclude_if=_is_absent)]
"""A field that JSON may leave out but may not set to null. In Python, None stands for left out."""
