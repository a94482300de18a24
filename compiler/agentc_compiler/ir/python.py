"""A name in the project's Python code."""

from dataclasses import dataclass, field

from agentc_compiler.source import Span


@dataclass(frozen=True)
class PythonReference:
    module: str
    name: str
    span: Span = field(compare=False)

    def __str__(self) -> str:
        """As a spec writes it."""
        return f"{self.module}:{self.name}"
