"""The text of one template, and the places of its tokens and expressions."""

import json
import re
from bisect import bisect_left
from dataclasses import dataclass
from typing import NamedTuple

from jinja2 import nodes

from agentc_compiler.diagnostics.source import Span
from agentc_compiler.syntax.nodes import Scalar

OPENERS = {"(": ")", "[": "]", "{": "}"}
_LONGEST_QUOTED = 80
# These record a token that may lie outside them.
_PLACED_BY_PARTS = (nodes.BinExpr, nodes.Compare, nodes.Operand, nodes.CondExpr, nodes.Concat, nodes.Slice)


class Lexeme(NamedTuple):
    kind: str
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


class Source:
    """Jinja's parser is given each token's index in `lexemes` as its line number, and copies that to its nodes."""

    def __init__(self, scalar: Scalar) -> None:
        self.scalar = scalar
        self.text = re.sub(r"\r\n?", "\n", scalar.text)
        self.lexemes: list[Lexeme] = []
        self._shortened = [found.start() - count for count, found in enumerate(re.finditer("\r\n", scalar.text))]

    def span(self, start: int, end: int) -> Span:
        return self.scalar.span_of(*(offset + bisect_left(self._shortened, offset) for offset in (start, end)))

    def literal(self, text: str) -> str:
        """In the quotes that go best with YAML's own around the template."""
        quote = "'" if '"' in text or (self.scalar.style == "double" and "'" not in text) else '"'
        return quote + text.replace("\\", "\\\\").replace(quote, f"\\{quote}") + quote

    def quoted(self, text: str) -> str:
        """The literal as an author has to type it here."""
        literal = self.literal(text)
        if self.scalar.style == "double":
            return json.dumps(literal, ensure_ascii=False)[1:-1]
        return literal.replace("'", "''") if self.scalar.style == "single" else literal

    def token_span(self, index: int) -> Span:
        return self.span(self.lexemes[index].start, self.lexemes[index].end)

    def extent(self, node: nodes.Node) -> tuple[int, int]:
        """The characters of an expression."""
        indexes, pending = [], [node]
        while pending:
            current = pending.pop()
            pending.extend(current.iter_child_nodes())
            if not isinstance(current, _PLACED_BY_PARTS):
                indexes += [current.lineno, self.name_index(current)]
        first, last = min(indexes, default=node.lineno), max(indexes, default=node.lineno)
        depth = lowest = 0
        for lexeme in self.lexemes[first : last + 1]:
            depth += nesting(lexeme)
            lowest = min(lowest, depth)
        first += lowest
        depth -= lowest
        while depth > 0:
            last += 1
            depth += nesting(self.lexemes[last])
        return self.lexemes[first].start, self.lexemes[last].end

    def name_index(self, node: nodes.Node) -> int:
        """The token that names a field, a filter or a test."""
        if isinstance(node, nodes.Test):
            return node.lineno + (2 if self.lexemes[node.lineno + 1].text == "not" else 1)
        dotted = isinstance(node, nodes.Getattr | nodes.Getitem) and self.lexemes[node.lineno].text == "."
        return node.lineno + dotted


def nesting(lexeme: Lexeme) -> int:
    return (lexeme.text in OPENERS) - (lexeme.text in OPENERS.values())


@dataclass(frozen=True)
class Place:
    """Where an expression stands. Worked out only for a diagnostic."""

    source: Source
    node: nodes.Node

    @property
    def span(self) -> Span:
        return self.source.span(*self.source.extent(self.node))

    @property
    def name_span(self) -> Span:
        return self.source.token_span(self.source.name_index(self.node))

    @property
    def text(self) -> str:
        start, end = self.source.extent(self.node)
        text = " ".join(self.source.text[start:end].split())
        return text if len(text) <= _LONGEST_QUOTED else f"{text[:_LONGEST_QUOTED]}..."
