"""Rows from CSV, as spreadsheets save it."""

import csv
from collections.abc import Iterator
from itertools import islice

from agentc_compiler.batch.cells import NUMBERS, decimal_mark_in, kinds_of, read_cell
from agentc_compiler.batch.csv_header import find_header, records
from agentc_compiler.batch.fields import Fields
from agentc_compiler.batch.names import distinct
from agentc_compiler.batch.rows import Row
from agentc_compiler.batch.source_file import SourceFile
from agentc_compiler.ir.types import NULL, JsonObject, alternatives


class CsvInput:
    def __init__(self, source: SourceFile, fields: Fields) -> None:
        self._source = source
        self._takes_text = fields.takes_text
        self._header = header = find_header(source, fields)
        self.warnings = header.warnings
        self._keys = distinct(name or f"column_{number}" for number, name in enumerate(header.names, 1))
        self._options = {at: alternatives(target.field.type, fields.types) for at, target in header.targets.items()}
        numeric = [at for at, options in self._options.items() if kinds_of(options) & NUMBERS]
        marks: set[str | None] = set()
        self.count = 0
        for _, cells in self._records():
            self.count += 1
            marks.update(decimal_mark_in(cells[at]) for at in numeric)
        marks = marks - {None} or {"." if header.delimiter == "," else None}
        self._known_mark = marks.pop() if len(marks) == 1 else None
        self.delimiter = ";" if header.delimiter == ";" else ","
        self.decimal_mark = self._known_mark or ("," if self.delimiter == ";" else ".")

    def rows(self) -> Iterator[Row]:
        return (self._row(line, cells) for line, cells in self._records())

    def columns(self) -> dict[str, str]:
        """The heading for each key of `cells`."""
        return dict(zip(self._keys, self._header.names, strict=True))

    def cells(self, row: Row) -> JsonObject:
        return row.given

    def _records(self) -> Iterator[tuple[int, list[str]]]:
        header = self._header
        try:
            for line, cells in islice(records(self._source.lines(), header.delimiter, skip=header.line - 1), 1, None):
                yield line, cells + [""] * (len(header.names) - len(cells))
        except csv.Error as error:
            advice = 'A cell that starts with " has to end with one, and each " inside it is doubled.'
            raise self._source.refusal(error.args[0], f"a quote is out of place or not closed. {advice}") from None

    def _row(self, line: int, cells: list[str]) -> Row:
        given: JsonObject = dict(zip(self._keys, cells, strict=False))
        if any(map(str.strip, cells[len(self._keys) :])):
            problem = f"The row has more cells than the header. Quote any cell that holds '{self._header.delimiter}'."
            return Row(line, given, problem=problem)
        if cells == self._header.names and len(cells) > 1:
            return Row(line, given, problem="The row repeats the header.")
        parts: dict[str, JsonObject] = {"prompt": {}, "input": {}, "deps": {}}
        for at, target in self._header.targets.items():
            field, options = target.field, self._options[at]
            try:
                if cells[at].strip():
                    parts[target.part][field.name] = read_cell(cells[at], options, self._known_mark)
                elif target.part == "input" and field.required and NULL in options:
                    parts["input"][field.name] = None
            except ValueError as error:
                return Row(line, given, problem=f"{target}: {error}")
        return Row(line, given, parts["prompt"].get("prompt") if self._takes_text else parts["input"], parts["deps"])
