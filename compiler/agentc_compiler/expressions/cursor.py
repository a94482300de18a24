"""What the check of expressions tells an editor."""

from dataclasses import dataclass

from jinja2 import nodes

from agentc_compiler.expressions.context import Context
from agentc_compiler.expressions.parsing.source import Source
from agentc_compiler.expressions.scope import Scope


@dataclass(frozen=True)
class Visit:
    """A part of an expression is about to be checked. The context holds only until the listener returns."""

    node: nodes.Expr
    source: Source
    scope: Scope
    context: Context


@dataclass(frozen=True)
class Around:
    """What the expressions in a step, a tool, a check or a file see, should a mistake keep one from being checked."""

    start: int
    """Of its node. The innermost counts."""
    scope: Scope
