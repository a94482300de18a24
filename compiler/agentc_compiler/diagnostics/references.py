"""What a name in a file turned out to mean."""

from dataclasses import dataclass
from typing import Literal

from agentc_compiler.diagnostics.source import Span

Kind = Literal["type", "field", "variable", "tool", "agent", "bundle", "file", "table", "column", "filter"]


@dataclass(frozen=True)
class Reference:
    """A definition is kept as a reference to itself."""

    kind: Kind
    name: str
    span: Span
    definition: Span | None
    """None for what the language provides, such as `run.step`."""
    type: str | None = None
    """In the spec's words."""
    description: str | None = None
    fixed: str | None = None
    """Why the name cannot be changed in the specs alone. Such a reference says nothing else."""
