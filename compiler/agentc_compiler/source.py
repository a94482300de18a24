"""Source files and positions in them."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class SourceFile:
    path: str
    """Relative to the project's root, with forward slashes."""
    text: str = field(default="", repr=False, compare=False)

    def span(self, start: int = 0, end: int = 0) -> "Span":
        return Span(self, start, max(start, end))

    def line_span(self, line: int) -> "Span":
        lines = self.text.split("\n")[: max(line, 1)]
        start = sum(len(text) + 1 for text in lines[:-1])
        return self.span(start, start + len(lines[-1]))


@dataclass(frozen=True)
class Span:
    """A range of characters in a file. Lines and columns count from 1."""

    file: SourceFile
    start: int
    end: int

    def masked(self) -> "Span":
        """The same place with its text hidden, for what may be a secret."""
        text = self.file.text
        hidden = text[: self.start] + "*" * (self.end - self.start) + text[self.end :]
        return Span(SourceFile(self.file.path, hidden), self.start, self.end)

    @property
    def line(self) -> int:
        return self.file.text.count("\n", 0, self.start) + 1

    @property
    def column(self) -> int:
        return self.start - self.file.text.rfind("\n", 0, self.start)

    @property
    def line_text(self) -> str:
        end = self.file.text.find("\n", self.start)
        return self.file.text[self.start - self.column + 1 : end if end >= 0 else None]
