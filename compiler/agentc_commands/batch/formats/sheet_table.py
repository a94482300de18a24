"""The cells of one sheet of a workbook."""

import json
import subprocess
import sys
from collections.abc import Iterator
from itertools import takewhile
from typing import IO

from agentc_commands.batch.formats.input_file import InputFile
from agentc_commands.batch.formats.table import LINES_SEARCHED, Record, TypedCell
from agentc_commands.batch.rows import BatchError

_UNPACKER = "agentc_commands.batch.formats.unpack_sheet"
_REFUSED = 2


class SheetTable:
    warnings = ()

    def __init__(self, file: InputFile, sheet: str | None, scratch: IO[bytes]) -> None:
        """Another process unpacks the sheet into `scratch`, for a small workbook can ask for any amount of memory."""
        self._path, self.digest, self._rows = file.path, file.digest, scratch
        command = [sys.executable, "-P", "-m", _UNPACKER, *([] if sheet is None else [sheet])]
        done = subprocess.run(command, stdin=file.copy, stdout=scratch, stderr=subprocess.PIPE, check=False)
        if done.returncode == _REFUSED:
            raise BatchError(f"{file.path} {json.loads(done.stderr.splitlines()[-1])}")
        if done.returncode:
            raise BatchError(
                f"{file.path} is damaged, or needs too much memory. "
                "Delete any cells that stand far from the table, or save the sheet as CSV."
            )
        scratch.seek(0)
        self._name = json.loads(scratch.readline())

    def first_records(self) -> Iterator[Record]:
        first = takewhile(lambda record: record[0] <= LINES_SEARCHED, self._records())
        return (Record(line, cells, "") for line, cells in first)

    def records_after(self, header: Record) -> Iterator[tuple[int, list[str]]]:
        return (record for record in self._records() if record[0] > header.line)

    def refusal(self, line: int, message: str) -> BatchError:
        return BatchError(f"{self._path}, sheet '{self._name}', row {line}: {message}")

    def _records(self) -> Iterator[tuple[int, list[str]]]:
        self._rows.seek(0)
        self._rows.readline()
        for line, cells in map(json.loads, self._rows):
            yield line, [cell if isinstance(cell, str) else TypedCell.of(*cell) for cell in cells]
