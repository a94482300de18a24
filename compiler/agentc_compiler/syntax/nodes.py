"""The values of a YAML or JSON file, each with its position."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

from pydantic import JsonValue

from agentc_compiler.diagnostics.source import SourceFile, Span

Style = Literal["plain", "single", "double", "block", "file"]

_DOUBLE_QUOTED = re.compile(
    r"(?P<blank>\\[\s0tnvfrNLP_])|\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\(?P<hex>x..|u....|U.{8})|\\.|\S", re.DOTALL
)
_SINGLE_QUOTED = re.compile(r"''|\S")
_UNQUOTED = re.compile(r"\S")
_PROPERTIES = re.compile(r"(?:[&!]\S*\s+)*")


@dataclass(frozen=True)
class Scalar:
    value: str | int | float | bool | None
    text: str
    """The value as text: `1.10` stays "1.10"."""
    span: Span
    style: Style = "plain"

    @classmethod
    def whole_file(cls, file: SourceFile) -> "Scalar":
        return cls(file.text, file.text, file.span(0, len(file.text)), "file")

    def plain(self) -> JsonValue:
        return self.value

    def span_of(self, start: int, end: int) -> Span:
        """Where `text[start:end]` stands in the file."""
        if self.style == "file":
            return self.span.file.span(self.span.start + start, self.span.start + end)
        # Folding and indentation change only white space, so the other characters pair up in order.
        first, last = (bisect_left(self._offsets, offset) for offset in (start, end))
        marks = self._marks
        if not marks:
            return self.span
        first = min(first, len(marks) - 1)
        return self.span.file.span(marks[first][0], marks[min(max(first, last - 1), len(marks) - 1)][1])

    @cached_property
    def _offsets(self) -> list[int]:
        """Of each character of the text that is not white space."""
        return [offset for offset, character in enumerate(self.text) if not _is_blank(character)]

    @cached_property
    def _marks(self) -> list[tuple[int, int]]:
        """The range in the file of each character of the text that is not white space."""
        source, start, end = self.span.file.text, self.span.start, self.span.end
        if properties := _PROPERTIES.match(source, start, end):
            start = properties.end()
        if self.style == "block":
            start = source.find("\n", start, end) + 1 or end
        elif self.style != "plain":
            start, end = start + 1, end - 1
        pattern = {"double": _DOUBLE_QUOTED, "single": _SINGLE_QUOTED}.get(self.style, _UNQUOTED)
        return [match.span() for match in pattern.finditer(source, start, end) if not _escapes_blank(match)]


def _is_blank(character: str) -> bool:
    return character.isspace() or character == "\0"


def _escapes_blank(match: re.Match[str]) -> bool:
    return match.lastgroup == "blank" or (match.lastgroup == "hex" and _is_blank(chr(int(match["hex"][1:], 16))))


@dataclass(frozen=True)
class Sequence:
    items: tuple["Node", ...]
    span: Span

    def plain(self) -> list[JsonValue]:
        return [item.plain() for item in self.items]


@dataclass(frozen=True)
class Mapping:
    values: dict[str, "Node"]
    keys: dict[str, Scalar]
    span: Span

    def plain(self) -> dict[str, JsonValue]:
        return {key: value.plain() for key, value in self.values.items()}


Node: TypeAlias = Scalar | Sequence | Mapping


def parts(node: Node) -> list[tuple[str | None, Node]]:
    """The values directly in it, each with its key if it has one."""
    if isinstance(node, Mapping):
        return [*node.values.items()]
    return [(None, item) for item in node.items] if isinstance(node, Sequence) else []
