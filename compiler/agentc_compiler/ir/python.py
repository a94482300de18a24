"""A name in the project's Python code."""

from dataclasses import dataclass, field

from agentc_compiler.diagnostics.source import Span
from agentc_compiler.ir.types import Type


@dataclass(frozen=True)
class PythonReference:
    module: str
    name: str
    span: Span = field(compare=False)

    def __str__(self) -> str:
        """As a spec writes it."""
        return f"{self.module}:{self.name}"


@dataclass(frozen=True)
class Function:
    """The user's function, and how it is called."""

    reference: PythonReference
    context: bool
    parameters: tuple[tuple[str, Type], ...]
    by_keyword: bool
    returns: Type | None
    """None if anything will do."""
