"""How the stages tell an editor what could stand at its cursor. In a build, these calls do nothing."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from agentc_compiler.diagnostics.source import SourceFile, Span
from agentc_compiler.ir.types import Type, TypeTable
from agentc_compiler.syntax.nodes import Node, Scalar, parts

CURSOR = "agentc_cursor"
"""A word that is put into the text where the cursor is."""

NameKind = Literal["value", "type", "tool", "agent", "bundle", "variable", "field", "table", "column", "keyword"]


@dataclass(frozen=True, eq=False)
class FileAtCursor(SourceFile):
    """Checked only to see what is at its cursor, so a mistake should stop as little as it can."""

    hear: Callable[[object], None] = field(default=lambda finding: None, repr=False)
    root: Callable[[], Node | None] = field(default=lambda: None, repr=False)
    """Gives its nodes, in place of the parser."""


class Known(NamedTuple):
    name: str
    detail: str = ""
    description: str | None = None


@dataclass(frozen=True)
class Names:
    """The cursor is in one of these."""

    kind: NameKind
    known: list[Known]
    among_words: bool
    """Whether the name is one word of a longer text."""


@dataclass(frozen=True)
class Wanted:
    """A value, which may hold the cursor, has to be of this type."""

    node: Node
    type: Type
    table: TypeTable
    takes_templates: bool


def has_cursor(span: Span) -> bool:
    """Whether its file has."""
    return isinstance(span.file, FileAtCursor)


def holds_cursor(node: Node) -> bool:
    if isinstance(node, Scalar):
        return CURSOR in node.text
    return any(CURSOR in (name or "") or holds_cursor(part) for name, part in parts(node))


def tell(span: Span, finding: Callable[[], object]) -> None:
    if isinstance(span.file, FileAtCursor):
        span.file.hear(finding())


def offer(written: Scalar, kind: NameKind, known: Iterable[Known], *, among_words: bool = False) -> None:
    """The call to make wherever a name is looked up. Give it a generator, which a build then never runs."""
    if CURSOR in written.text:
        tell(written.span, lambda: Names(kind, [*known], among_words))


def want(node: Node | None, type_: Type, table: TypeTable, *, takes_templates: bool = False) -> None:
    """The call to make wherever a value is held against a type."""
    if node:
        tell(node.span, lambda: Wanted(node, type_, table, takes_templates))
