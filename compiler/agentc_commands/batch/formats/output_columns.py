"""The columns of an output that is a table: the input's, and then those of the outcome."""

import json
from dataclasses import dataclass
from typing import Literal, TypeAlias

from pydantic import JsonValue

from agentc_commands.batch.formats.cells import DATES, NUMBERS, kinds_of
from agentc_commands.batch.formats.column_names import distinct
from agentc_commands.batch.formats.table import TypedCell
from agentc_commands.batch.rows import Outcome
from agentc_compiler.ir.agent import Agent
from agentc_compiler.ir.types import (
    NULL,
    STRING,
    JsonObject,
    ListOf,
    Named,
    ObjectDefinition,
    Primitive,
    Type,
    alternatives,
)
from agentc_runtime.for_commands import json_text

TextKind: TypeAlias = Literal["number", "date"] | None
"""What a field's text stands for, since a decimal and a date come as text."""


@dataclass(frozen=True)
class Layout:
    """What a table takes over from its input."""

    columns: dict[str, str]
    """The heading for each key of a row's cells."""
    delimiter: str
    decimal_mark: str


class OutputColumns:
    def __init__(self, agent: Agent, given: dict[str, str]) -> None:
        self._given = given
        self._can_pause = agent.can_pause
        types = [option.shape.type for option in agent.output.options] or [STRING]
        fields = fields_of(types, agent)
        self._is_spread = bool(fields)
        self._has_kind = self._is_spread and agent.output.tagged_schema is not None
        outputs = fields or {"output": [*alternatives(types[0], agent.types)]}
        self._outputs = {name: text_kind(options) for name, options in outputs.items()}
        taken = {name.casefold() for name in given.values()}
        before = ["kind"] if self._has_kind else []
        after = ["paused", "error"] if self._can_pause else ["error"]
        own = [f"output.{name}" if name.casefold() in {*taken, *before, *after} else name for name in outputs]
        self.headings = [*given.values(), *distinct([*given, *before, *own, *after])[len(given) :]]
        is_wrapped = not fields and agent.output.tagged_schema is not None
        self.lists = {
            name: (position, items)
            for position, (name, options) in enumerate(outputs.items(), len(given) + len(before))
            if not is_wrapped and (items := _items(options))
        }
        """For each output column that holds a list, its position and what the items can be."""

    def cells(self, given: JsonObject, outcome: Outcome) -> list[str]:
        output = outcome.output
        cells = [cell_of(given.get(key)) for key in self._given]
        if self._has_kind:
            kind, output = (output["kind"], output["value"]) if isinstance(output, dict) else (None, None)
            cells.append(cell_of(kind))
        values = output if self._is_spread and isinstance(output, dict) else {"output": output}
        cells += (cell_of(values.get(name), kind) for name, kind in self._outputs.items())
        if self._can_pause:
            cells.append(outcome.pause_file or "")
        return [*cells, outcome.error or ""]


def cell_of(value: JsonValue, kind: TextKind = None) -> str:
    if isinstance(value, str) and kind:
        return TypedCell.of(kind, value)
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, int | float):
        return TypedCell.of("boolean" if isinstance(value, bool) else "number", json_text.write(value))
    return value or ""


def text_kind(options: list[Type]) -> TextKind:
    if (kinds := kinds_of(options)) and kinds <= NUMBERS:
        return "number"
    return "date" if all(map(_is_date_or_null, options)) else None


def _items(options: list[Type]) -> list[Type]:
    """Empty unless the value is a list whenever there is one."""
    lists = [option for option in options if isinstance(option, ListOf)]
    return [each.item for each in lists] if all(option in (NULL, *lists) for option in options) else []


def _is_date_or_null(option: Type) -> bool:
    return option == NULL or (isinstance(option, Primitive) and option.kind in DATES)


def fields_of(types: list[Type], agent: Agent) -> dict[str, list[Type]]:
    """What each field can be. Empty unless the value is always an object with only listed fields."""
    fields: dict[str, list[Type]] = {}
    for option in (option for type_ in types for option in alternatives(type_, agent.types)):
        definition = agent.types[option.name] if isinstance(option, Named) else None
        if not isinstance(definition, ObjectDefinition) or definition.extra == "allow":
            return {}
        for field in definition.fields:
            fields.setdefault(field.name, []).extend(alternatives(field.type, agent.types))
    return fields
