"""Templates and expressions, once checked."""

import ast
from dataclasses import dataclass, field

from agentc_compiler.diagnostics.source import Span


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

    @property
    def expression(self) -> str | None:
        """The body as one expression, if it is no more than that."""
        return self.body.removeprefix("return ") if self.body.startswith("return ") else None

    @property
    def gives_text(self) -> bool:
        """For a body that is more than an expression. A list or a map starts with the functions of its texts."""
        return not self.body.startswith("def ")

    @property
    def deps_read(self) -> frozenset[str]:
        """The Python names of the deps that it reads, and `*` if it takes them as a whole."""
        return self._fields_read("deps")

    @property
    def calls_read(self) -> frozenset[str]:
        """The Python names of the tools that it reads in `calls` or `denied`, and `*` if it takes either as a whole."""
        return frozenset() if self.uses.isdisjoint(("calls", "denied")) else self._fields_read("calls", "denied")

    def _fields_read(self, *roots: str) -> frozenset[str]:
        nodes = list(ast.walk(ast.parse(self.body)))
        fields = {node.value: node.attr for node in nodes if isinstance(node, ast.Attribute)}
        return frozenset(fields.get(node, "*") for node in nodes if isinstance(node, ast.Name) and node.id in roots)
