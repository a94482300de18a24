"""The input file as lines of text, read from a copy that cannot change under the batch."""

import hashlib
import io
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from agentc_compiler.batch.rows import BatchError

LONGEST_LINE = 32 * 2**20
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_NOT_TEXT = re.compile("[\x00\udc80-\udcff]")


class SourceFile:
    def __init__(self, path: Path, copy: IO[bytes]) -> None:
        self.path = path
        copy.seek(0)
        if copy.read(4) in _WORKBOOKS:
            raise BatchError(f"{path} is a workbook or an archive, not text. Save the sheet as 'CSV UTF-8'.")
        copy.seek(0)
        digest = hashlib.sha256()
        while block := copy.read(2**16):
            digest.update(block)
        self.digest = digest.hexdigest()
        self._text = io.TextIOWrapper(copy, encoding="utf-8-sig", errors="surrogateescape", newline="")

    def lines(self) -> Iterator[str]:
        """From the start. Only the latest of these iterators can be used."""
        self._text.seek(0)
        for number, line in enumerate(iter(lambda: self._text.readline(LONGEST_LINE + 1), ""), 1):
            if found := _NOT_TEXT.search(line):
                cause = "a NUL byte shows that this" if found[0] == "\x00" else "this"
                raise self.refusal(number, f"{cause} is not UTF-8 text. Save the file again as UTF-8 ('CSV UTF-8').")
            if len(line) > LONGEST_LINE:
                raise self.refusal(number, f"a line can have at most {LONGEST_LINE:,} characters.")
            yield line.lstrip("\ufeff")  # Files that were joined have a mark each.

    def refusal(self, line: int, message: str) -> BatchError:
        return BatchError(f"{self.path}, line {line}: {message}")


@contextmanager
def copied(path: Path, folder: Path) -> Iterator[SourceFile]:
    """The copy is in `folder`, since the usual place for it may be memory."""
    with TemporaryFile(dir=folder) as copy:
        with path.open("rb") as original:
            shutil.copyfileobj(original, copy)
        yield SourceFile(path, copy)
