"""Finds what a run would refuse in a row's input and deps, without the generated code."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from pydantic import JsonValue

from agentc_commands.batch.fields import Fields
from agentc_commands.batch.rows import Row
from agentc_compiler.ir.agent import Agent
from agentc_compiler.ir.json_schema import json_schema
from agentc_compiler.ir.types import (
    FILE,
    JSON,
    NULL,
    Constraints,
    Definition,
    Field,
    ListOf,
    MapOf,
    ObjectDefinition,
    Primitive,
    Type,
    Union,
    alternatives,
    union,
)
from agentc_compiler.types.kinds import holds_live_object
from agentc_runtime.for_commands import Validator, json_text

_NUMBER_AS_TEXT = Primitive("string", Constraints(pattern=r"^-?[0-9]"))


class RowInputs:
    def __init__(self, agent: Agent, fields: Fields, folder: Path) -> None:
        """Paths start from `folder`."""
        self._fields = fields
        self._folder = folder
        table = {name: _definition_as_read(definition) for name, definition in agent.types.items()}
        self._input = Validator(json_schema(_as_read(agent.input.type), table)) if agent.input else None
        self._deps = {name: Validator(json_schema(_as_read(dep.type), table)) for name, dep in fields.deps.items()}
        self._needed_deps = [
            name
            for name, dep in fields.deps.items()
            if dep.required and name not in (*fields.shared, *fields.reserved)
            if not holds_live_object(dep.type, agent.types)
        ]
        inputs = [fields.whole] if fields.whole else fields.input.values()
        self._files = [field for field in inputs if {*alternatives(field.type, agent.types)} - {NULL} == {FILE}]

    def mistakes(self, row: Row) -> Iterator[str]:
        if self._input:
            yield from (f"the input does not fit: {problem}" for problem in _problems(self._input, row.request))
        elif not isinstance(row.request, str) or not row.request.strip():
            yield "the prompt is empty"
        yield from (f"there is no file '{path}'" for field in self._files if (path := self._missing_file(row, field)))
        for name, value in row.deps.items():
            yield from (f"the dep '{name}' does not fit: {problem}" for problem in _problems(self._deps[name], value))
        yield from (f"the dep '{name}' is missing" for name in self._needed_deps if name not in row.deps)

    def _missing_file(self, row: Row, field: Field) -> str | None:
        value = row.request.get(field.name) if isinstance(row.request, dict) else row.request
        if not isinstance(value, str) or value.startswith(("http://", "https://", "data:")):
            return None
        try:
            return None if (self._folder / value).is_file() else value
        except OSError:  # The name is too long to be one.
            return value[:100]


def _problems(validator: Validator, value: JsonValue) -> Iterator[str]:
    return map(str, validator(json.loads(json_text.write(value))))


def _definition_as_read(definition: Definition) -> Definition:
    if isinstance(definition, ObjectDefinition):
        return replace(definition, fields=tuple(replace(f, type=_as_read(f.type)) for f in definition.fields))
    return replace(definition, type=_as_read(definition.type))


def _as_read(type_: Type) -> Type:
    """A row may hold more than a model is offered: the path of a file, and a decimal with limits as text."""
    match type_:
        case Primitive("file"):
            return JSON
        case Primitive("decimal", limits) if limits != Constraints():
            return union(type_, _NUMBER_AS_TEXT)
        case ListOf(item):
            return replace(type_, item=_as_read(item))
        case MapOf(value):
            return MapOf(_as_read(value))
        case Union(members):
            return union(*map(_as_read, members))
    return type_
