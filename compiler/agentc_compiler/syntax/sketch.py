"""YAML that is still being typed, as nodes. Indentation ends what was left open, so a mistake stays on its lines."""

import re

import yaml

from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.diagnostics.source import SourceFile
from agentc_compiler.syntax.limits import quick_events
from agentc_compiler.syntax.nodes import Node, Scalar, Style
from agentc_compiler.syntax.tree import TreeBuilder
from agentc_compiler.syntax.yaml import plain_value

_BLANK = re.compile(r"(?:\s|#.*|^(?:---|\.\.\.)(?=\s|\Z))*", re.MULTILINE)
_DASH = re.compile(r"-(?=\s|\Z)")
_KEY = re.compile(r"""("(?:\\.|[^"\\\n])*"|'(?:''|[^'\n])*'|[^\s"'\[{#|>&*](?:(?! #).)*?) *:(?=\s|\Z)""")
_ANCHOR = re.compile(r"&([^\s,\]}]+) *")
_ALIAS = re.compile(r"\*([^\s,\]}]+)")
_QUOTED = {'"': re.compile(r'"(?:\\.|[^"\\])*+"', re.DOTALL), "'": re.compile(r"'(?:''|[^'])*+'")}
_PLAIN = re.compile(r"(?:(?!\s#).)*", re.DOTALL)
_PLAIN_IN_FLOW = re.compile(r"(?:\{[{%].*?(?:[}%]\}|$)|(?!\s#|:[\s,\]}]|:\Z)[^,\]}])*", re.MULTILINE)
_TAG = ("{{", "{%")


def sketch(file: SourceFile) -> Node:
    """What `parse_yaml` gives for a sound file, and the likeliest reading of any other. Raises `Mistake` at a limit."""
    reader = _Reader(file)
    reader.document()
    return reader.tree.root or Scalar(None, "", file.span())


class _Reader:
    def __init__(self, file: SourceFile) -> None:
        self.tree = TreeBuilder(Report())
        self._file, self._text = file, file.text
        self._at = 0

    def document(self) -> None:
        self._skip_blank()
        self._mapping(0, None)

    def _block(self, parent: int, *, of_key: bool) -> None:
        """The value after a key or a dash in the column `parent`."""
        before, anchor = self._at, None
        self._skip_blank()
        if (found := _ANCHOR.match(self._text, self._at)) and self._column > parent:
            anchor, self._at = found[1], found.end()
            self._skip_blank()
        may_nest = not of_key or "\n" in self._text[before : self._at]
        if may_nest and self._sees(_DASH) and self._column > parent - of_key:
            self._sequence(self._column, parent, anchor)
        elif self._column <= parent or self._at == len(self._text):
            self._empty(before)
        elif may_nest and (self._sees(_KEY) or self._is_above(_KEY)):
            self._mapping(self._column, anchor)
        elif may_nest and of_key and self._is_above(_DASH):
            self._sequence(self._column, parent, anchor)
        else:
            end = self._end_of_lines(parent)
            self._inline(end, anchor, in_flow=False)
            self._at = max(self._at, end)

    def _mapping(self, column: int, anchor: str | None) -> None:
        self.tree.open(True, self._file.span(self._at), anchor)
        while self._at < len(self._text) and self._column >= column:
            own, found = self._column, _KEY.match(self._text, self._at)
            if found and not self._sees(_DASH):
                self._scalar(found.end(1), None, _PLAIN)
                self._at = found.end()
                self._block(own, of_key=True)
            else:  # A key that has no colon yet.
                self._scalar(self._line_end(self._at), None, _PLAIN)
                self._empty(self._at)
                self._at = self._end_of_lines(own)
            self._skip_blank()
        self.tree.close(self._at)

    def _sequence(self, column: int, parent: int, anchor: str | None) -> None:
        self.tree.open(False, self._file.span(self._at), anchor)
        while self._at < len(self._text) and self._column >= column and (self._column > parent or self._sees(_DASH)):
            if self._sees(_DASH):
                self._at += 1
                self._block(self._column - 1, of_key=False)
            else:  # An item that has no dash yet.
                self._scalar(self._line_end(self._at), None, _PLAIN)
            self._skip_blank()
        self.tree.close(self._at)

    def _inline(self, end: int, anchor: str | None, *, in_flow: bool) -> None:
        first = self._text[self._at : self._at + 1]
        if found := _ALIAS.match(self._text, self._at, end):
            self._at = found.end()
            try:
                self.tree.alias(found[1], self._file.span(*found.span()))
            except Mistake:
                self._empty(self._at)
        elif first in ("[", "{") and not self._text.startswith(_TAG, self._at):
            self._flow(end, anchor)
        elif first in ("|", ">") and not in_flow:
            self._add(end, _decoded(self._text[self._at : end] + "\n"), "block", anchor)
        else:
            self._scalar(end, anchor, _PLAIN_IN_FLOW if in_flow else _PLAIN)

    def _flow(self, end: int, anchor: str | None) -> None:
        is_mapping = self._text[self._at] == "{"
        self.tree.open(is_mapping, self._file.span(self._at), anchor)
        self._at += 1
        while (next_ := self._peek(end)) not in ("", "]", "}"):
            if next_ in ",:":
                self._at += 1
            elif not is_mapping:
                self._flow_value(end)
            else:
                self._scalar(end, None, _PLAIN_IN_FLOW)
                if self._peek(end) == ":":
                    self._at += 1
                    self._flow_value(end)
                else:
                    self._empty(self._at)
        self._at += bool(next_)
        self.tree.close(self._at)

    def _flow_value(self, end: int) -> None:
        self._peek(end)
        if found := _ANCHOR.match(self._text, self._at, end):
            self._at = found.end()
        self._inline(end, found[1] if found else None, in_flow=True)

    def _scalar(self, end: int, anchor: str | None, plain: re.Pattern[str]) -> None:
        quote = self._text[self._at : min(self._at + 1, end)]
        if quote not in _QUOTED:
            written = _match(plain, self._text, self._at, end).rstrip()
            self._add(self._at + len(written), re.sub(r" *\n\s*", _folded, written), "plain", anchor)
            return
        closed = _match(_QUOTED[quote], self._text, self._at, end)
        written = closed or self._text[self._at : end].rstrip()
        text = _decoded(closed or written + quote)
        self._add(self._at + len(written), text, "double" if quote == '"' else "single", anchor)

    def _add(self, end: int, text: str, style: Style, anchor: str | None) -> None:
        value = plain_value(text) if style == "plain" else text
        self.tree.scalar(Scalar(value, text, self._file.span(self._at, end), style), anchor)
        self._at = end

    def _empty(self, at: int) -> None:
        self.tree.scalar(Scalar(None, "", self._file.span(at)))

    def _end_of_lines(self, parent: int) -> int:
        """Of this line, and of those after it that are indented further than `parent`."""
        further = re.compile(rf".*(?:\n(?: *\n)*+(?: {{{parent + 1}}}| *[\]}}]).*)*")
        return self._at + len(_match(further, self._text, self._at, len(self._text)))

    def _is_above(self, pattern: re.Pattern[str]) -> bool:
        """Whether this line is a lone word, and the next starts in the same column with that pattern."""
        end = self._line_end(self._at)
        below = end + len(_match(_BLANK, self._text, end, len(self._text)))
        is_aligned = self._file.span(below).column - 1 == self._column
        return (
            is_aligned and self._text[self._at : end].strip().isidentifier() and bool(pattern.match(self._text, below))
        )

    def _peek(self, end: int) -> str:
        self._at += len(_match(_BLANK, self._text, self._at, end))
        return self._text[self._at : min(self._at + 1, end)]

    def _skip_blank(self) -> None:
        self._peek(len(self._text))

    def _sees(self, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.match(self._text, self._at))

    def _line_end(self, at: int) -> int:
        return self._file.line_span(self._file.span(at).line).end

    @property
    def _column(self) -> int:
        return self._file.span(self._at).column - 1


def _match(pattern: re.Pattern[str], text: str, start: int, end: int) -> str:
    return found[0] if (found := pattern.match(text, start, end)) else ""


def _folded(gap: re.Match[str]) -> str:
    return "\n" * (gap[0].count("\n") - 1) or " "


def _decoded(written: str) -> str:
    """The text of a quoted or a block scalar. If YAML refuses it, it is taken as it stands."""
    try:
        return next(event.value for event in quick_events(written) if isinstance(event, yaml.ScalarEvent))
    except (yaml.YAMLError, UnicodeError):
        return written[1:-1]
