"""A list in the output, written as a row for each item. The journal keeps the list in one cell all the same."""

from dataclasses import dataclass

from pydantic import JsonValue

from agentc_commands.batch.formats.column_names import distinct
from agentc_commands.batch.formats.output_columns import OutputColumns, TextKind, cell_of, fields_of, text_kind
from agentc_commands.batch.rows import BatchError
from agentc_compiler.diagnostics.wording import suggestion
from agentc_compiler.ir.agent import Agent
from agentc_compiler.ir.types import alternatives
from agentc_runtime.for_commands import json_text


@dataclass(frozen=True)
class Expansion:
    """Plain data, which the journal keeps so that it knows its own output after the spec has changed."""

    position: int
    """Of the list's column."""
    headings: list[str]
    """Of all columns."""
    kinds: dict[str, TextKind]
    """For each field of an item."""
    is_spread: bool
    """If not, an item has no fields and fills one cell."""

    def rows(self, cells: list[str]) -> list[list[str]]:
        before, cell, after = cells[: self.position], cells[self.position], cells[self.position + 1 :]
        # A row that was answered under an earlier spec may hold something else.
        try:
            items = json_text.load(cell) if cell.startswith("[") else [cell]
        except ValueError:
            items = [cell]
        assert isinstance(items, list)
        return [[*before, *self._cells(item), *after] for item in items or [None]]

    def _cells(self, item: JsonValue) -> list[str]:
        values = item if self.is_spread and isinstance(item, dict) else {next(iter(self.kinds)): item}
        return [cell_of(values.get(name), kind) for name, kind in self.kinds.items()]


def expansion_of(agent: Agent, columns: OutputColumns, name: str) -> Expansion:
    if name not in columns.lists:
        if not columns.lists:
            raise BatchError("--expand needs a list, and no column of this agent's output is one.")
        raise BatchError(f"--expand: the output has no list '{name}': {suggestion(name, columns.lists)}")
    position, items = columns.lists[name]
    before, own, after = columns.headings[:position], columns.headings[position], columns.headings[position + 1 :]
    if not (fields := fields_of(items, agent)):
        options = [option for item in items for option in alternatives(item, agent.types)]
        return Expansion(position, [*before, own, *after], {name: text_kind(options)}, is_spread=False)
    taken = dict.fromkeys([*before, *after])
    folded = {heading.casefold() for heading in taken}
    added = distinct([*taken, *(f"{name}.{field}" if field.casefold() in folded else field for field in fields)])
    kinds = {field: text_kind(options) for field, options in fields.items()}
    return Expansion(position, [*before, *added[len(taken) :], *after], kinds, is_spread=True)


def lists_of_objects(agent: Agent) -> list[str]:
    """The names that `--expand` is worth suggesting for."""
    return [name for name, (_, items) in OutputColumns(agent, {}).lists.items() if fields_of(items, agent)]
