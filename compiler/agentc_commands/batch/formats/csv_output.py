"""Rows as CSV that a spreadsheet opens as data, never as formulas."""

import csv
import re
import unicodedata
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable

from agentc_commands.batch.formats.expansion import Expansion
from agentc_commands.batch.formats.output_columns import Layout, OutputColumns
from agentc_commands.batch.formats.table import TypedCell
from agentc_commands.batch.rows import Outcome, Row
from agentc_compiler.ir.agent import Agent
from agentc_compiler.ir.types import JsonObject

_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)*([eE][+-]?\d+)?", re.ASCII)
_FORMULA = re.compile(r"[\t\r]|[\s\x00-\x1f\u200b-\u200f\ufeff]*[=+\-@]")
# Every separator, since a spreadsheet may be set to split at several.
_NEEDS_QUOTES = re.compile(r'[,;|\t"\r\n]|^ ')


class CsvOutput:
    def __init__(self, agent: Agent, layout: Layout, cells_of: Callable[[Row], JsonObject]) -> None:
        self._layout = layout
        self._cells_of = cells_of
        self._columns = OutputColumns(agent, layout.columns)
        self.header = self.header_of(self._columns.headings)

    def header_of(self, headings: list[str]) -> bytes:
        return BOM_UTF8 + self._record(headings)

    def line(self, row: Row, outcome: Outcome) -> bytes:
        return self._record(map(self._spelled, self._columns.cells(self._cells_of(row), outcome)))

    def row_of(self, line: bytes) -> Row:
        return Row(0, dict(zip(self._layout.columns, self._cells(line), strict=False)))

    def expanded(self, line: bytes, expansion: Expansion) -> bytes:
        return b"".join(self._record(map(self._spelled, cells)) for cells in expansion.rows(self._cells(line)))

    def _cells(self, line: bytes) -> list[str]:
        csv.field_size_limit(max(csv.field_size_limit(), len(line)))
        return next(csv.reader([line.decode()], delimiter=self._layout.delimiter))

    def _spelled(self, cell: str) -> str:
        is_number = isinstance(cell, TypedCell) and cell.kind == "number"
        return cell.replace(".", self._layout.decimal_mark) if is_number else cell

    def _record(self, cells: Iterable[str]) -> bytes:
        return (self._layout.delimiter.join(map(_inert, cells)) + "\r\n").encode(errors="backslashreplace")


def _inert(text: str) -> str:
    text = text.replace("\x00", "\N{REPLACEMENT CHARACTER}")
    if _FORMULA.match(unicodedata.normalize("NFKC", text)) and not _NUMBER.fullmatch(text):
        text = f"'{text}"
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
