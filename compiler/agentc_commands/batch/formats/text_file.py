"""The input file as lines of text."""

import codecs
import io
import re
from collections.abc import Iterator
from typing import IO

import chardet

from agentc_commands.batch.formats.input_file import InputFile
from agentc_commands.batch.rows import BatchError

LONGEST_LINE = 32 * 2**20
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_NOT_TEXT = re.compile("[\x00\ud800-\udfff]")
_SAMPLE_SIZE = 2**16
# What spreadsheets save. Among all encodings, a short file often fits a rare one best.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp874", "cp932", "cp949"),
    *("gb18030", "big5hkscs", *(f"cp{page}" for page in range(1250, 1259))),
)
# A byte that cannot be decoded is marked, so that its line can be named.
codecs.register_error("agentc.mark", lambda error: ("\udcff", getattr(error, "end", 0)))


class TextFile:
    def __init__(self, file: InputFile, encoding: str | None) -> None:
        self.path, self.digest = file.path, file.digest
        file.copy.seek(0)
        if file.copy.read(4) in _WORKBOOKS:
            raise BatchError(
                f"{self.path} is a workbook or an archive, not text. A workbook's name ends in .xlsx, .xls or .ods."
            )
        found = encoding or chardet.detect(_sample(file.copy), include_encodings=_ENCODINGS)["encoding"]
        self._encoding = found or "UTF-8"
        try:
            self._text = io.TextIOWrapper(file.copy, encoding=self._encoding, errors="agentc.mark", newline="")
        except LookupError:
            raise BatchError(f"--encoding: '{encoding}' is not known. Try utf-8, utf-16 or windows-1252.") from None
        note = f"{self.path} is read as {self._encoding}. If letters come out wrong, name another with --encoding."
        self.warnings = [] if encoding or self._encoding.lower().startswith("utf-8") else [note]

    def lines(self) -> Iterator[str]:
        """From the start. Only the latest of these iterators can be used."""
        self._text.seek(0)
        not_text = f"this is not {self._encoding} text. Name the file's encoding with --encoding, or save it as UTF-8."
        try:
            for number, line in enumerate(iter(lambda: self._text.readline(LONGEST_LINE + 1), ""), 1):
                if found := _NOT_TEXT.search(line):
                    raise self.refusal(number, f"a NUL byte shows that {not_text}" if found[0] == "\x00" else not_text)
                if len(line) > LONGEST_LINE:
                    raise self.refusal(number, f"a line can have at most {LONGEST_LINE:,} characters.")
                yield line.lstrip("\ufeff")  # Files that were joined have a mark each.
        except UnicodeError:  # UTF-16 was named, and the file lacks its mark.
            raise self.refusal(1, not_text) from None

    def refusal(self, line: int, message: str) -> BatchError:
        return BatchError(f"{self.path}, line {line}: {message}")


def _sample(file: IO[bytes]) -> bytes:
    """The first lines that are not plain ASCII, however far down they stand. The others show no encoding."""
    file.seek(0)
    sample = bytearray()
    while len(sample) < _SAMPLE_SIZE and (line := file.readline(_SAMPLE_SIZE)):
        if not line.isascii() or b"\x00" in line:
            sample += line
    return bytes(sample)
