"""Rows as an .xlsx workbook, in which text stays text."""

import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

from agentc_commands.batch.formats.expansion import Expansion
from agentc_commands.batch.formats.output_columns import Layout, OutputColumns
from agentc_commands.batch.formats.table import TypedCell
from agentc_commands.batch.rows import BatchError, Outcome, Row
from agentc_compiler.ir.agent import Agent
from agentc_compiler.ir.types import JsonObject

if TYPE_CHECKING:
    from xlsxwriter.worksheet import Worksheet

MOST_ROWS = 1_048_575
_MOST_COLUMNS = 16_384
_MOST_DIGITS = 15
_LONGEST_TEXT = 32_767
_PIECE = 16_000
"""Characters that always fit a cell, although Excel counts some of them twice."""
_LONG_TEXTS = "Long texts"


class SheetOutput:
    """A workbook cannot grow row by row, so a line is JSON until `write_workbook` gets it."""

    def __init__(self, agent: Agent, layout: Layout, cells_of: Callable[[Row], JsonObject]) -> None:
        self._layout = layout
        self._cells_of = cells_of
        self._columns = OutputColumns(agent, layout.columns)
        self.header = self.header_of(self._columns.headings)

    def header_of(self, headings: list[str]) -> bytes:
        if len(headings) > _MOST_COLUMNS:
            raise BatchError(f"A workbook can have at most {_MOST_COLUMNS:,} columns. Write to CSV.")
        return _dump(headings)

    def line(self, row: Row, outcome: Outcome) -> bytes:
        return _dump(self._columns.cells(self._cells_of(row), outcome))

    def row_of(self, line: bytes) -> Row:
        return Row(0, dict(zip(self._layout.columns, _load(line), strict=False)))

    def expanded(self, line: bytes, expansion: Expansion) -> bytes:
        return b"\n".join(map(_dump, expansion.rows(_load(line))))


def write_workbook(path: Path, header: bytes, lines: Iterable[bytes]) -> None:
    """Keeps its temporary files in the folder of `path`. Raises `OSError` and `BatchError`."""
    import xlsxwriter  # Only a workbook is worth the time that this takes.

    book = xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": str(path.parent), "use_zip64": True})
    sheet, long_texts, long_count = book.add_worksheet("Results"), None, 0
    day, moment = (book.add_format({"num_format": shown}) for shown in ("yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss"))
    headings = _load(header)
    sheet.freeze_panes(1, 0)
    sheet.set_column(0, len(headings) - 1, 20)
    rows = (_load(part) for line in lines for part in line.splitlines())
    for row, cells in enumerate(chain([headings], islice(rows, MOST_ROWS))):
        for column, cell in enumerate(cells):
            match _value(cell):
                case bool(truth):
                    sheet.write_boolean(row, column, truth)
                case float(number):
                    sheet.write_number(row, column, number)
                case datetime() as time:
                    sheet.write_datetime(row, column, time, moment if "T" in cell else day)
                case str(text) if len(text.encode("utf-16-le")) // 2 > _LONGEST_TEXT:
                    long_texts = long_texts or book.add_worksheet(_LONG_TEXTS)
                    for at, start in enumerate(range(0, len(text), _PIECE)):
                        _write_text(long_texts, long_count, at, text[start : start + _PIECE])
                    long_count += 1
                    note = f"… [The whole text is in row {long_count} of the sheet '{_LONG_TEXTS}'.]"
                    _write_text(sheet, row, column, text[:_PIECE] + note)
                case str(text) if text:
                    _write_text(sheet, row, column, text)
    try:
        book.close()
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from None
    if next(rows, None):
        raise BatchError(f"A workbook can have at most {MOST_ROWS:,} rows. Leave out --expand.")


def _write_text(sheet: "Worksheet", row: int, column: int, text: str) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take this for XML of its own.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, column, text)


def _value(cell: str) -> str | bool | float | datetime:
    """Text, if a spreadsheet would lose a digit or a time zone."""
    with suppress(ValueError, ArithmeticError):
        match cell.kind if isinstance(cell, TypedCell) else None:
            case "boolean":
                return cell == "true"
            case "number" if Decimal(cell).is_finite() and Decimal(f"{float(cell):.{_MOST_DIGITS}g}") == Decimal(cell):
                return float(cell)
            case "date" if (time := datetime.fromisoformat(cell)).year > 1900 and not time.tzinfo:
                return time
    return cell.encode(errors="backslashreplace").decode()


def _dump(cells: list[str]) -> bytes:
    return json.dumps([(cell.kind, cell) if isinstance(cell, TypedCell) else cell for cell in cells]).encode()


def _load(line: bytes) -> list[str]:
    return [cell if isinstance(cell, str) else TypedCell.of(*cell) for cell in json.loads(line)]
