"""The values that a condition looks at, so that a failed test can show them."""

from jinja2 import nodes

from agentc_compiler.diagnostics import Report
from agentc_compiler.expressions.checker import ExpressionChecker
from agentc_compiler.expressions.context import Context
from agentc_compiler.expressions.parsing.source import Source
from agentc_compiler.expressions.scope import Scope
from agentc_compiler.expressions.values import Value


class OperandRecorder(ExpressionChecker):
    def __init__(self, source: Source, scope: Scope, report: Report) -> None:
        super().__init__(source, scope, report)
        self.operands: dict[str, str] = {}
        """The Python of each, by the author's words."""
        self._is_inside = False

    def value(self, node: nodes.Expr, context: Context, *, defaulted: bool = False) -> Value:
        was_inside, self._is_inside = self._is_inside, True
        found = super().value(node, context, defaulted=defaulted)
        self._is_inside = was_inside
        is_fixed = not isinstance(node, nodes.Name) and node.find(nodes.Name) is None
        if not (was_inside or is_fixed or found.is_unknown):
            self.operands[found.place.text] = found.or_none().code
        return found
