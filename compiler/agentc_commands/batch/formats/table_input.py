"""Rows from a table, in which each column sets a field or is passed through."""

from collections.abc import Iterator

from agentc_commands.batch.fields import Fields
from agentc_commands.batch.formats.cells import DATES, kinds_of, read_cell, takes_numbers
from agentc_commands.batch.formats.column_names import distinct
from agentc_commands.batch.formats.header import find_header
from agentc_commands.batch.formats.options import ReadOptions
from agentc_commands.batch.formats.spelling import Ambiguous, Evidence, Spelling
from agentc_commands.batch.formats.table import Table, TypedCell
from agentc_commands.batch.rows import Row
from agentc_compiler.ir.types import NULL, JsonObject, alternatives


class TableInput:
    def __init__(self, table: Table, fields: Fields, options: ReadOptions) -> None:
        self._table = table
        self.digest = table.digest
        self._whole = fields.whole
        header = find_header(table, fields)
        self._header, self._targets = header.record, header.targets
        self.warnings = [*table.warnings, *header.warnings]
        self._keys = distinct(name or f"column_{number}" for number, name in enumerate(self._header.cells, 1))
        self._options = {at: alternatives(target.field.type, fields.types) for at, target in self._targets.items()}
        self._numeric = [at for at, types in self._options.items() if takes_numbers(types)]
        self._dated = [at for at, types in self._options.items() if kinds_of(types) & DATES]
        self.count, columns = self._survey()
        file = Evidence()
        for column in columns.values():
            file.marks |= column.marks
            file.orders |= column.orders
        delimiter = self._header.delimiter
        self._spellings = {at: Spelling(column, file, options, delimiter) for at, column in columns.items()}
        self.delimiter = ";" if delimiter == ";" else ","
        self.decimal_mark = Spelling(file, file, options, delimiter).mark or ("," if delimiter == ";" else ".")

    def refuse_ambiguous(self) -> None:
        """Raises `BatchError` at the first number or date that can be read in two ways."""
        if not (spelled := sorted({*self._numeric, *self._dated})):
            return
        for line, cells in self._records():
            for at in () if self._problem(cells) else spelled:
                try:
                    read_cell(cells[at], self._options[at], self._spellings[at])
                except Ambiguous as error:
                    raise self._table.refusal(line, f"in the column '{self._header.cells[at]}', {error}.") from None
                except ValueError:
                    continue  # Its row gets the error.

    def rows(self) -> Iterator[Row]:
        return (self._row(line, cells) for line, cells in self._records())

    def columns(self) -> dict[str, str]:
        """The heading for each key of `cells`."""
        return dict(zip(self._keys, self._header.cells, strict=True))

    def cells(self, row: Row) -> JsonObject:
        return row.given

    def _records(self) -> Iterator[tuple[int, list[str]]]:
        for line, cells in self._table.records_after(self._header):
            yield line, cells + [""] * (len(self._keys) - len(cells))

    def _survey(self) -> tuple[int, dict[int, Evidence]]:
        """How many rows there are, and what each column shows of its spelling."""
        count, columns = 0, {at: Evidence() for at in self._targets}
        for _, cells in self._records():
            count += 1
            for at in self._numeric:
                if not isinstance(cells[at], TypedCell):
                    columns[at].add_number(cells[at])
            for at in self._dated:
                columns[at].add_date(cells[at])
        return count, columns

    def _problem(self, cells: list[str]) -> str | None:
        if any(map(str.strip, cells[len(self._keys) :])):
            return f"The row has more cells than the header. Quote any cell that holds '{self._header.delimiter}'."
        return "The row repeats the header." if cells == self._header.cells and len(cells) > 1 else None

    def _row(self, line: int, cells: list[str]) -> Row:
        given: JsonObject = dict(zip(self._keys, cells, strict=False))
        if problem := self._problem(cells):
            return Row(line, given, problem=problem)
        parts: dict[str, JsonObject] = {"whole": {}, "input": {}, "deps": {}, "expected": {}}
        for at, target in self._targets.items():
            field, options = target.field, self._options[at]
            try:
                if cells[at].strip():
                    parts[target.part][field.name] = read_cell(cells[at], options, self._spellings[at])
                elif target.part in ("input", "expected") and field.required and NULL in options:
                    parts[target.part][field.name] = None
            except ValueError as error:
                return Row(line, given, problem=f"{target}: {error}")
        request = parts["whole"].get(self._whole.name) if self._whole else parts["input"]
        return Row(line, given, request, parts["deps"], expected=parts["expected"])
