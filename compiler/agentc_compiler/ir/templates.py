"""Templates and expressions, once checked."""

from dataclasses import dataclass, field

from agentc_compiler.source import Span


@dataclass(frozen=True)
class Compiled:
    source: str
    """As the author wrote it."""
    body: str
    """The statements of a Python function, unindented. Every path returns."""
    uses: frozenset[str]
    """The names of the scope that the body reads, and `filters` if it needs that module."""
    span: Span = field(compare=False)
    constant: str | None = None
    """The whole result of a template that has nothing to fill in."""
