"""An output that is a workbook, which is replaced as a whole with the journal's lines."""

import hashlib
import shutil
from collections.abc import Callable
from itertools import count, takewhile
from pathlib import Path

from agentc_commands.batch.formats.sheet_output import write_workbook
from agentc_commands.batch.journal import Journal
from agentc_commands.batch.output_file import not_ours


class WorkbookFile:
    def __init__(self, path: Path, header: bytes, line_of: Callable[[int], bytes | None], journal: Journal) -> None:
        """Refuses a file that the batch did not write."""
        self._path = path
        self._header = header
        self._line_of = line_of
        self._journal = journal
        self._check()

    def catch_up(self) -> None:
        """The rows wait in the journal until `complete`."""

    def cut_before(self, row: int) -> None:
        """The next `complete` replaces every row."""

    def complete(self) -> None:
        if self._journal.line(0) is None:
            return
        # Its name is fixed, so that what a killed command left in it is cleared away.
        folder = self._journal.path.with_name(f"{self._journal.path.name}.draft")
        folder.mkdir(mode=0o700, exist_ok=True)
        try:
            lines = filter(None, takewhile(bool, map(self._line_of, count())))
            write_workbook(draft := folder / self._path.name, self._header, lines)
            # A kill leaves either of the two in place.
            self._journal.set("workbooks", f"{self._check()} {_digest(draft)}")
            if self._path.exists():
                shutil.copymode(self._path, draft)
            draft.replace(self._path)
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def _check(self) -> str:
        if not (self._path.exists() and self._path.stat().st_size):
            return ""
        if (digest := _digest(self._path)) not in self._journal.settings().get("workbooks", "").split():
            raise not_ours(self._path)
        return digest


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
