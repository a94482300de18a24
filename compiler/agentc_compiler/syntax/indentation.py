"""A file's lines as columns: which may be indented wrongly, and where they belong."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from agentc_compiler.diagnostics.source import SourceFile, Span

_LINE = re.compile(r"^(?P<indent> *)(?P<text>(?P<dashes>(?:- +)*)[^\s#].*)", re.MULTILINE)
_OPENS = re.compile(r"(?::|^-)(?: &\S+)?(?: [|>][-+0-9]*)?$")
_LOOK_BACK = 200


@dataclass(frozen=True)
class Line:
    """One that is neither blank nor a comment."""

    span: Span
    text: str
    indent: int
    dashes: int
    """The width of the dashes before its key."""
    opens: bool
    """Whether its value is on the lines below."""

    @property
    def key(self) -> str:
        return self.text[self.dashes :].partition(":")[0]


@dataclass(frozen=True)
class Reindent:
    at: int
    """The index of the line."""
    by: int
    improvement: int
    """How many fewer odd steps the file has afterwards."""


class Layout:
    def __init__(self, file: SourceFile) -> None:
        self.lines = [_line(file, found) for found in _LINE.finditer(file.text)]
        self._starts = [line.span.line for line in self.lines]
        steps = Counter(b.indent - a.indent - a.dashes for a, b in pairwise(self.lines) if a.opens)
        self.step = max((2, 4, 3), key=lambda step: steps[step] + (step == 2))
        """By how much this file usually indents."""
        lists = Counter(b.indent - a.indent - a.dashes for a, b in pairwise(self.lines) if a.opens and b.dashes)
        self._list_step = max((self.step, 2, 0), key=lambda step: lists[step] - (step == 0))

    def apply(self, move: Reindent) -> None:
        line = self.lines[move.at]
        self.lines[move.at] = replace(line, indent=line.indent + move.by)

    def moves_near(self, number: int) -> list[Reindent]:
        """What could mend a fault that shows on the line of this number, the likeliest first."""
        if not self.lines:
            return []
        at = max(bisect_right(self._starts, number) - 1, 0)
        # A wrong indent often shows only where the group that it opened ends.
        odd = [i for i in range(max(at - _LOOK_BACK, 0), at) if self._oddness(i, self.lines[i].indent)]
        suspects = dict.fromkeys([at, at - 1, at + 1, *self.parents(at - 1), *self.parents(at), *odd[-6:]])
        moves = [move for i in suspects if 0 <= i < len(self.lines) for move in self._moves(i)]
        return sorted(moves, key=lambda move: (-move.improvement, abs(move.by)))

    def parents(self, at: int) -> Iterator[int]:
        """The lines that this one stands under, from the inside out."""
        indent = self.lines[at].indent
        for above in range(at - 1, -1, -1):
            if self.lines[above].indent < indent:
                indent = self.lines[above].indent
                yield above

    def _moves(self, at: int) -> Iterator[Reindent]:
        indent = self.lines[at].indent
        columns = {indent + by for by in (-self.step, -2, -1, 1, 2, self.step)}
        for near in self.lines[max(at - 1, 0) : at + 2]:
            columns |= {near.indent - self.step, near.indent, near.indent + near.dashes + self.step * near.opens}
        columns |= {self.lines[parent].indent for parent in self.parents(at)}
        for column in sorted(columns - {indent}):
            if column >= 0:
                yield Reindent(at, column - indent, self._oddness(at, indent) - self._oddness(at, column))

    def _oddness(self, at: int, indent: int) -> int:
        """Of the steps to and from a line, if it were indented so."""
        line = replace(self.lines[at], indent=indent)
        before = self._is_odd(self.lines[at - 1], line) if at else indent > 0
        return before + any(self._is_odd(line, below) for below in self.lines[at + 1 : at + 2])

    def _is_odd(self, above: Line, below: Line) -> bool:
        step = below.indent - above.indent - above.dashes
        if above.opens:
            return step != (self._list_step if below.dashes else self.step)
        return step > 0 or step == -1


def _line(file: SourceFile, found: re.Match[str]) -> Line:
    text = found["text"].partition(" #")[0].rstrip()
    opens = bool(_OPENS.search(text[-100:]))
    return Line(file.span(*found.span("text")), text, len(found["indent"]), len(found["dashes"]), opens)
