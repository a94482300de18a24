"""The schemas that a model is shown."""

import re
from typing import Literal

from agentc_compiler.check.checked import ResolvedType
from agentc_compiler.ir.agent import OutputOption, Shape
from agentc_compiler.ir.json_schema import json_schema
from agentc_compiler.ir.types import (
    Choice,
    Field,
    JsonObject,
    Named,
    ObjectDefinition,
    TypeTable,
    alternatives,
    tagged_members,
    union,
)

_OUTPUT_TOOL = "final_result"
_TOOL_NAME_SUFFIX = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,50}")


def shape(typed: ResolvedType, extra: Literal["forbid"] | None = None) -> Shape:
    return Shape(typed.type, exact=typed.imported.exact) if typed.imported else Shape(typed.type, extra)


def shown_schema(typed: ResolvedType, table: TypeTable, *, closed: bool = False) -> JsonObject:
    """`closed` says that no object in it takes unlisted fields."""
    return typed.imported.shown if typed.imported else json_schema(typed.type, table, closed=closed)


def output_options(output: ResolvedType, table: TypeTable) -> tuple[OutputOption, ...]:
    members = () if output.imported else tagged_members(output.type, table)
    if not members:
        return (_option(_OUTPUT_TOOL, output, None, table),)
    options = []
    for position, member in enumerate(members, 1):
        kind = table[member.name].spec_name or member.name
        suffix = kind if _TOOL_NAME_SUFFIX.fullmatch(kind) else position
        options.append(_option(f"{_OUTPUT_TOOL}_{suffix}", ResolvedType(member), kind, table))
    return tuple(options)


def tagged_schema(options: tuple[OutputOption, ...], table: TypeTable) -> JsonObject:
    """One object rather than a choice of them, as providers demand at the root. The runtime pairs the two fields."""
    kind = Field("kind", "kind", Choice(tuple(option.kind for option in options if option.kind)))
    value = Field("value", "value", union(*(option.shape.type for option in options)))
    tagged = ObjectDefinition("<tagged>", (kind, value))
    return json_schema(Named(tagged.name), {**table, tagged.name: tagged})


def _option(tool_name: str, output: ResolvedType, kind: str | None, table: TypeTable) -> OutputOption:
    schema = shown_schema(output, table)
    options = alternatives(output.type, table)
    is_object = schema.get("type") == "object" and (output.imported or isinstance(options[0], Named))
    description = schema.get("description")
    return OutputOption(
        tool_name=tool_name,
        description=description if isinstance(description, str) else None,
        shape=shape(output),
        schema=schema if is_object else _wrapped(schema),
        wrapped=not is_object,
        kind=kind,
    )


def _wrapped(schema: JsonObject) -> JsonObject:
    """Tool arguments and native outputs have to be objects."""
    inner = {key: value for key, value in schema.items() if key != "$defs"}
    wrapper: JsonObject = {"type": "object", "properties": {"response": inner}, "required": ["response"]}
    return wrapper | ({"$defs": schema["$defs"]} if "$defs" in schema else {})
