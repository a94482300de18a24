"""Expressions that are part of a larger function, whose caller needs more than their code."""

from dataclasses import replace

from jinja2.nodes import Expr

from agentc_compiler.diagnostics import Report
from agentc_compiler.expressions import Scope, compiled_from, condition_of, context_of, first_blocks
from agentc_compiler.expressions.checker import ExpressionChecker
from agentc_compiler.expressions.facts import Test
from agentc_compiler.expressions.odd_names import explaining_odd_names
from agentc_compiler.expressions.parsing.blocks import Print
from agentc_compiler.expressions.parsing.lexing import whole_expression
from agentc_compiler.expressions.parsing.source import Source
from agentc_compiler.expressions.parsing.tags import parse_expression
from agentc_compiler.expressions.values import Value
from agentc_compiler.ir.templates import Compiled
from agentc_compiler.syntax.nodes import Scalar


def check_condition(text: Scalar, scope: Scope, report: Report) -> Test:
    """With what it proves. A comparison with a missing value is an error."""
    return condition_of(text, scope, replace(context_of(scope), on_missing="refuse"), report)


def check_expression(text: Scalar, scope: Scope, report: Report) -> Value | None:
    """None if it has a mistake, or rests on one."""
    source = Source(text)
    with explaining_odd_names(source, scope, report), report.catching():
        return _value(source, parse_expression(source, whole_expression(source)), scope, report)
    return None


def is_expression(text: Scalar) -> bool:
    source, report = Source(text), Report()
    with report.catching():
        parse_expression(source, whole_expression(source))
    return not report.error_count


def lone_expression(text: Scalar) -> tuple[Source, Expr] | None:
    """What stands between the braces, if the text is one `{{ }}` and nothing else."""
    source = Source(text)
    match first_blocks(source):
        case [Print(node)]:
            return source, node
    return None


def check_lone(lone: tuple[Source, Expr], scope: Scope, report: Report) -> Value | None:
    with explaining_odd_names(lone[0], scope, report):
        return _value(*lone, scope, report)


def returning(code: str, written: Scalar, scope: Scope) -> Compiled:
    return compiled_from(written, [f"return {code}"], scope)


def _value(source: Source, node: Expr, scope: Scope, report: Report) -> Value | None:
    errors = report.error_count
    found = ExpressionChecker(source, scope, report).value(node, context_of(scope))
    return None if report.error_count > errors or found.is_unknown else found
