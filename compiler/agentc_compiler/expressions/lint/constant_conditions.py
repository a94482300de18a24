"""Conditions whose answer no run can change."""

from collections.abc import Callable, Iterator

from jinja2 import nodes

from agentc_compiler.diagnostics import Report
from agentc_compiler.expressions import codes
from agentc_compiler.expressions.parsing.source import Place, Source
from agentc_compiler.expressions.values import Value
from agentc_compiler.ir.types import Choice


def warn_if_constant(
    condition: nodes.Expr, source: Source, report: Report, value_of: Callable[[nodes.Expr], Value] | None = None
) -> None:
    """With `value_of`, also where the types decide the answer."""
    for part in _parts(condition):
        if help := _fixed_by_words(part, is_whole=part is condition) or (value_of and _fixed_by_type(part, value_of)):
            place = Place(source, part)
            report.warning(codes.CONSTANT_CONDITION, place.span, f"'{place.text}' is the same in every run", help)
            return


def reads_a_name(node: nodes.Expr) -> bool:
    return isinstance(node, nodes.Name) or node.find(nodes.Name) is not None


def _parts(condition: nodes.Expr) -> Iterator[nodes.Expr]:
    """What `and`, `or` and `not` join, from left to right."""
    pending = [condition]
    while pending:
        match pending.pop():
            case nodes.And(left=left, right=right) | nodes.Or(left=left, right=right):
                pending += right, left
            case nodes.Not(node=inner) if not isinstance(inner, nodes.Test):
                pending.append(inner)
            case part:
                yield part


def _fixed_by_words(part: nodes.Expr, *, is_whole: bool) -> str | None:
    match part:
        case nodes.Const(value=str()) if is_whole:
            return "text in quotes is not worked out: remove the quotes around the condition"
        case nodes.Const(value=value) if not is_whole and not isinstance(value, bool):
            return 'compare it with something; for one of several values, write VALUE in ["a", "b"]'
        case nodes.Compare(expr=left, ops=[nodes.Operand(expr=right)]) if left == right:
            return "both sides are the same: compare the value with another"
    if reads_a_name(part):
        return None
    return "write a condition on a value, as in 'output | length < 500' or 'deps.tier == \"pro\"', or remove this"


def _fixed_by_type(part: nodes.Expr, value_of: Callable[[nodes.Expr], Value]) -> str | None:
    match part:
        case nodes.Compare(expr=left, ops=[nodes.Operand(op="gteq", expr=nodes.Const(value=0))]):
            if (value := value_of(left)).length_of and not value.guards:
                return "a length is never below 0: write '> 0' to test that it is not empty"
        case nodes.Name() | nodes.Getattr():
            if (value := value_of(part)).kinds == {"object"} and not value.guards:
                return "it is always there: test one of its fields"
            words = [member.values[0] if isinstance(member, Choice) else "" for member in value.members]
            if value.kinds == {"string"} and all(words) and not value.guards:
                return f"each of its values counts as true: compare it, as in '{value.place.text} == \"{words[0]}\"'"
    return None
