"""A folder of images and PDFs, as a table with one path in each row."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

from agentc_commands.batch.fields import Fields
from agentc_commands.batch.formats.table import FileCell, Record
from agentc_commands.batch.rows import BatchError
from agentc_compiler.ir.types import FILE, alternatives

_SUFFIXES = {".pdf", ".png", ".jpg", ".jpeg", ".gif", ".webp"}
_MOST_NAMED = 5


class FolderTable:
    def __init__(self, folder: Path, fields: Fields) -> None:
        self._folder = folder
        self._heading = _file_field(folder, fields)
        files = sorted(_visible_files(folder))
        self._files = [file for file in files if file.suffix.lower() in _SUFFIXES]
        if not self._files:
            raise BatchError(f"The folder {folder} holds no images or PDFs.")
        others = [str(file) for file in files if file.suffix.lower() not in _SUFFIXES]
        self.warnings = [_left_out(others)] if others else []
        # Scanners use the same names again, so the names alone would pass new files off as done.
        digest = hashlib.sha256()
        self._cells = [FileCell(file) for file in self._files]
        for file, cell in zip(self._files, self._cells, strict=True):
            with file.open("rb") as content:
                cell.digest = hashlib.file_digest(content, "sha256").hexdigest()
            digest.update(os.fsencode(file.relative_to(folder)) + bytes.fromhex(cell.digest))
        self.digest = digest.hexdigest()

    def first_records(self) -> Iterator[Record]:
        yield Record(0, [self._heading], "")

    def records_after(self, header: Record) -> Iterator[tuple[int, list[str]]]:
        return ((line, [cell]) for line, cell in enumerate(self._cells, 1))

    def refusal(self, line: int, message: str) -> BatchError:
        return BatchError(f"{self._folder}: {message}")


def _file_field(folder: Path, fields: Fields) -> str:
    """The heading of the one column. A folder has no others, so nothing else may be required of a row."""
    inputs = [fields.whole] if fields.whole else [*fields.input.values()]
    files = [field for field in inputs if FILE in alternatives(field.type, fields.types)]
    if len(files) != 1 or any(field.required for field in inputs if field is not files[0]):
        raise BatchError(
            f"{folder} is a folder, so the agent's input needs exactly one field of type file, and no other "
            "required field. For any other agent, list the rows in a workbook or a CSV file."
        )
    for name, dep in fields.deps.items():
        if dep.required and not dep.env and name not in fields.shared:
            raise BatchError(f"The agent needs the dep '{name}'. Pass it with --deps.")
    return f"input.{files[0].name}" if files[0].name in fields.deps else files[0].name


def _visible_files(folder: Path) -> Iterator[Path]:
    for entry in folder.iterdir():
        if entry.name.startswith("."):
            continue
        if entry.is_dir() and not entry.is_symlink():
            yield from _visible_files(entry)
        elif entry.is_file():
            yield entry


def _left_out(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return f"Only images and PDFs are read. Left out: {', '.join(names[:_MOST_NAMED])}{more}"
