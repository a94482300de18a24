"""The output file, which is at every moment a beginning of the header and the journal's lines in order."""

import os
from collections.abc import Callable, Iterator
from itertools import count, takewhile
from pathlib import Path

from agentc_commands.batch.rows import BatchError


class OutputFile:
    def __init__(self, path: Path, header: bytes, line_of: Callable[[int], bytes | None]) -> None:
        """Refuses a file with anything in it that the batch did not write."""
        self._path = path
        self._header = header
        self._line_of = line_of
        self._next = 0
        """The first row that is not wholly in the file."""
        self._written = 0
        """How many bytes of it are."""
        if path.exists():
            self._find_end()

    def catch_up(self) -> None:
        """Adds the rows whose turn has come."""
        if self._line(self._next) is None:
            return
        with self._path.open("ab", buffering=0) as file:  # On a full disk, each byte that got in has to be counted.
            for line in self._lines(self._next):
                while self._written < len(line):
                    self._written += file.write(line[self._written :])
                self._next, self._written = self._next + 1, 0

    def complete(self) -> None:
        self.catch_up()

    def cut_before(self, row: int) -> None:
        if row <= self._next and self._path.exists():
            os.truncate(self._path, sum(len(self._line(earlier) or b"") for earlier in range(row)))
            self._next, self._written = row, 0

    def _find_end(self) -> None:
        with self._path.open("rb") as file:
            for line in self._lines(0):
                if (found := file.read(len(line))) != line:
                    self._written, is_ours = len(found), line.startswith(found)
                    break
                self._next += 1
            else:
                is_ours = not file.read(1)
        if not is_ours:
            raise not_ours(self._path)

    def _lines(self, start: int) -> Iterator[bytes]:
        return filter(None, takewhile(lambda line: line is not None, map(self._line, count(start))))

    def _line(self, row: int) -> bytes | None:
        line = self._line_of(row)
        return self._header + line if row == 0 and line is not None else line


def not_ours(path: Path) -> BatchError:
    return BatchError(
        f"{path} holds something that this batch did not write. "
        "Move it away, and the batch's command writes it again from the journal."
    )
