"""Cells in rows, as a CSV file and a sheet both hold them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol, Self

from agentc_commands.batch.rows import BatchError

LINES_SEARCHED = 50


class TypedCell(str):
    """A cell of a workbook that is not text, in a spelling that can be read in only one way."""

    kind: Literal["number", "boolean", "date", "error"]

    @classmethod
    def of(cls, kind: Literal["number", "boolean", "date", "error"], text: str) -> Self:
        cell = cls(text)
        cell.kind = kind
        return cell


class FileCell(str):
    """The path of a file in a folder of rows."""

    digest: str


@dataclass(frozen=True)
class Record:
    line: int
    cells: list[str]
    delimiter: str
    """Empty in a sheet."""


class Table(Protocol):
    @property
    def digest(self) -> str: ...

    @property
    def warnings(self) -> Sequence[str]: ...

    def first_records(self) -> Iterator[Record]:
        """Those that could be the header, split in each way that is possible."""

    def records_after(self, header: Record) -> Iterator[tuple[int, list[str]]]:
        """Those that are not empty, each with its first line."""

    def refusal(self, line: int, message: str) -> BatchError: ...
