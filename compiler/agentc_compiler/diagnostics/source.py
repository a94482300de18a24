"""Source files and positions in them."""

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property


@dataclass(frozen=True)
class SourceFile:
    path: str
    """Relative to the project's root, with forward slashes."""
    text: str = field(default="", repr=False, compare=False)

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self.text))]

    def span(self, start: int = 0, end: int = 0) -> "Span":
        return Span(self, start, max(start, end))

    def line_span(self, line: int) -> "Span":
        start = self.line_starts[min(max(line, 1), len(self.line_starts)) - 1]
        end = self.text.find("\n", start)
        return self.span(start, end if end >= 0 else len(self.text))


@dataclass(frozen=True)
class Span:
    """A range of characters in a file. Lines and columns count from 1."""

    file: SourceFile
    start: int
    end: int

    def holds(self, inner: "Span") -> bool:
        return self.file == inner.file and self.start <= inner.start and inner.end <= self.end

    def masked(self) -> "Span":
        """The same place with its text hidden, for what may be a secret."""
        text = self.file.text
        hidden = text[: self.start] + "*" * (self.end - self.start) + text[self.end :]
        return Span(SourceFile(self.file.path, hidden), self.start, self.end)

    @property
    def line(self) -> int:
        return bisect_right(self.file.line_starts, self.start)

    @property
    def column(self) -> int:
        return self.start - self.file.line_starts[self.line - 1] + 1

    @property
    def line_text(self) -> str:
        end = self.file.text.find("\n", self.start)
        return self.file.text[self.start - self.column + 1 : end if end >= 0 else None]
