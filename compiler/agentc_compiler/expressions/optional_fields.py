"""Whether an expression has a use for an optional field that is empty, or only fails on it."""

from jinja2 import nodes

from agentc_compiler.diagnostics import Report
from agentc_compiler.expressions import context_of
from agentc_compiler.expressions.checker import ExpressionChecker
from agentc_compiler.expressions.context import Context
from agentc_compiler.expressions.parsing.lexing import whole_expression
from agentc_compiler.expressions.parsing.source import Source
from agentc_compiler.expressions.parsing.tags import parse_expression
from agentc_compiler.expressions.scope import Scope
from agentc_compiler.expressions.values import Value
from agentc_compiler.syntax.nodes import Scalar

_DECIDING = (nodes.Test, nodes.Not, nodes.And, nodes.Or)


def fields_allowed_empty(text: Scalar, root: str, scope: Scope) -> set[str]:
    """The fields of `root` that an expression tests, gives a default, or equates with something that can be null."""
    source, report = Source(text), Report()
    whole = parse_expression(source, whole_expression(source))
    checker = _NullRecorder(source, scope, report)
    checker.value(whole, context_of(scope))
    allowed: list[nodes.Node] = []
    for node in (whole, *whole.find_all(nodes.Expr)):
        match node:
            case nodes.CondExpr():
                allowed.append(node.test)
            case nodes.Filter(name="default" | "d", node=nodes.Expr() as subject):
                allowed.append(subject)
            case nodes.Compare(ops=[nodes.Operand(op="eq" | "ne", expr=right)]):
                pairs = (node.expr, right), (right, node.expr)
                allowed += (side for side, other in pairs if id(other) in checker.nullable)
            case _ if isinstance(node, _DECIDING):
                allowed += node.iter_child_nodes()
    return {name for node in allowed if (name := _field(node, root))}


def _field(node: nodes.Node | None, root: str) -> str | None:
    """The one that a path starts from."""
    match node:
        case nodes.Getattr(node=nodes.Name(name=name), attr=field) if name == root:
            return field
        case nodes.Getitem(node=nodes.Name(name=name), arg=nodes.Const(value=str(field))) if name == root:
            return field
        case nodes.Getattr() | nodes.Getitem() | nodes.Filter():
            return _field(node.node, root)
    return None


class _NullRecorder(ExpressionChecker):
    def __init__(self, source: Source, scope: Scope, report: Report) -> None:
        super().__init__(source, scope, report)
        self.nullable: set[int] = set()
        """By identity, since nodes that read alike are equal."""

    def value(self, node: nodes.Expr, context: Context, *, defaulted: bool = False) -> Value:
        found = super().value(node, context, defaulted=defaulted)
        if not found.kinds.isdisjoint(("null", "json")):
            self.nullable.add(id(node))
        return found
