"""The columns of an eval's file of rows, for an editor to offer."""

import json
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryFile

from agentc_commands.batch.formats.csv_table import CsvTable
from agentc_commands.batch.formats.input_file import InputFile
from agentc_commands.batch.formats.sheet_table import SheetTable
from agentc_commands.batch.formats.suffixes import input_format
from agentc_commands.batch.formats.table import Table
from agentc_commands.batch.formats.text_file import TextFile
from agentc_commands.batch.rows import BatchError


def columns_of(path: Path, sheet: str | None, encoding: str | None) -> Sequence[str]:
    """Empty for a file that cannot be read, which a build reports."""
    try:
        status = path.stat()
        return _columns(path, sheet, encoding, (status.st_mtime_ns, status.st_size))
    except (BatchError, OSError, ValueError, RecursionError):
        return ()


@lru_cache(maxsize=16)
def _columns(path: Path, sheet: str | None, encoding: str | None, version: object) -> Sequence[str]:
    format_ = input_format(path)
    with path.open("rb") as stream, TemporaryFile() as scratch:
        file = InputFile(path, stream, "")
        if format_ == "workbook":
            return _header(SheetTable(file, sheet, scratch))
        if format_ == "csv":
            table = CsvTable(file, encoding)  # Named, so that it lasts until the file is closed.
            return _header(table)
        text = TextFile(file, encoding)
        first = json.loads(next(filter(str.strip, text.lines()), "{}"))
        return [*first] if isinstance(first, dict) else []


def _header(table: Table) -> list[str]:
    """The first of the fullest rows, since a title may stand above it. The right separator gives rows of one length."""
    records = [record for record in table.first_records() if len(record.cells) > 1]
    shapes = Counter((record.delimiter, len(record.cells)) for record in records)
    delimiter = next((delimiter for (delimiter, _), _ in shapes.most_common(1)), None)
    rows = ([*filter(None, map(str.strip, record.cells))] for record in records if record.delimiter == delimiter)
    return max(rows, key=len, default=[])
