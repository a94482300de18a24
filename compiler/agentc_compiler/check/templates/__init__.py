"""Checks templates and expressions against a spec's types, and compiles them to the bodies of Python functions."""

from collections.abc import Sequence
from dataclasses import replace

from jinja2.nodes import Expr

from agentc_compiler.check.templates import body, limits
from agentc_compiler.check.templates.blocks import Block, Print
from agentc_compiler.check.templates.context import Binding, Context
from agentc_compiler.check.templates.expressions import Expressions
from agentc_compiler.check.templates.facts import BROKEN, Facts, Test
from agentc_compiler.check.templates.lexing import whole_expression
from agentc_compiler.check.templates.nesting import Budget, parse_template
from agentc_compiler.check.templates.operands import WatchedExpressions
from agentc_compiler.check.templates.parsing import parse_expression
from agentc_compiler.check.templates.scope import Scope
from agentc_compiler.check.templates.source import Source
from agentc_compiler.check.templates.statements import check_template, claim
from agentc_compiler.check.templates.text import revealed, serialisable
from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.ir.templates import Compiled
from agentc_compiler.ir.tests import Expectation
from agentc_compiler.ir.types import STRING, Type
from agentc_compiler.names import MODULE_NAMES
from agentc_compiler.nodes import Scalar

__all__ = [
    "Scope",
    "compile_assertion",
    "compile_condition",
    "compile_expectations",
    "compile_expression",
    "compile_template",
    "compile_value",
]

_EASILY_MISREAD = ("l", "I", "O")


def compile_template(text: Scalar, scope: Scope, report: Report) -> Compiled | None:
    """The body returns `str`. None after reporting errors."""
    errors, context = report.error_count, _context(scope)
    statements = check_template(text, scope, context, report)
    if report.error_count > errors:
        return None
    compiled = _compiled(text, body.returning_text(statements, claim("parts", context), scope.table), scope)
    texts = [statement for statement in statements if isinstance(statement, str)]
    return replace(compiled, constant="".join(texts)) if len(texts) == len(statements) else compiled


def compile_condition(text: Scalar, scope: Scope, report: Report) -> Compiled | None:
    """The body returns `bool`. A comparison with a missing value is an error, since false would skip an approval."""
    errors = report.error_count
    test = _condition(text, scope, replace(_context(scope), on_missing="refuse"), report)
    return None if report.error_count > errors else _compiled(text, [f"return {test.as_bool[0]}"], scope)


def compile_expectations(texts: Sequence[Scalar], scope: Scope, report: Report) -> list[Expectation]:
    """Each may rely on those before it. A comparison with a missing value, such as the last of no calls, is false."""
    context, expectations = replace(_context(scope), on_missing="fail"), []
    for text in texts:
        errors, source, test = report.error_count, Source(text), BROKEN
        expressions = WatchedExpressions(source, scope, report)
        with report.catching():
            test = expressions.test(parse_expression(source, whole_expression(source)), context)
        if report.error_count == errors:
            condition = _compiled(text, [f"return {test.as_bool[0]}"], scope)
            expectations.append(Expectation(condition, tuple(expressions.operands.items())))
        context = context.given(test.if_true)
    return expectations


def compile_assertion(condition: Scalar, message: Scalar, scope: Scope, report: Report) -> Compiled | None:
    """The body returns None if the condition holds, and otherwise the message."""
    errors, context = report.error_count, _context(scope)
    test = _condition(condition, scope, replace(context, on_missing="fail"), report)
    statements = check_template(message, scope, context.given(test.if_false), report)
    if report.error_count > errors:
        return None
    failing = body.returning_text(statements, claim("parts", context), scope.table)
    return _compiled(condition, [f"if {test.code}:", "    return None", *failing], scope)


def compile_expression(text: Scalar, scope: Scope, report: Report) -> tuple[Compiled, Type] | None:
    """The body returns the value, or None where that is missing."""
    source = Source(text)
    with report.catching():
        return _value(source, parse_expression(source, whole_expression(source)), text, scope, report)
    return None


def compile_value(text: Scalar, scope: Scope, report: Report) -> tuple[Compiled, Type] | None:
    """A template for a service. One that is a lone `{{ }}` keeps the type of its value."""
    source = Source(text)
    match first_blocks(source):
        case [Print(node)]:
            return _value(source, node, text, scope, report)
    compiled = compile_template(text, scope, report)
    return (compiled, STRING) if compiled else None


def first_blocks(source: Source) -> list[Block]:
    """A look at a template's shape, which reports nothing. Empty if it has a mistake."""
    report = Report()
    with report.catching():
        blocks = parse_template(source, report, Budget(report), 0, keep_last_newline=False)
    return [] if report.error_count else blocks


def _value(source: Source, node: Expr, text: Scalar, scope: Scope, report: Report) -> tuple[Compiled, Type] | None:
    errors, context, expressions = report.error_count, _context(scope), Expressions(source, scope, report)
    found = expressions.value(node, context)
    if scope.reader != "model":
        found = expressions.attempt(context, lambda: serialisable(revealed(found)), found)
    if report.error_count > errors or found.is_unknown:
        return None
    value = found.or_none()
    return _compiled(text, [f"return {value.code}"], scope), value.type


def _context(scope: Scope) -> Context:
    size = limits.ASSUMED_SIZE
    names = {name: Binding(name, type_, size, size) for name, type_ in scope.names.items()}
    return Context(names, {*MODULE_NAMES, *_EASILY_MISREAD, *scope.names, *scope.table}, Facts())


def _condition(text: Scalar, scope: Scope, context: Context, report: Report) -> Test:
    source = Source(text)
    try:
        node = parse_expression(source, whole_expression(source))
    except Mistake as mistake:
        report.add(mistake.diagnostic)
        return BROKEN
    return Expressions(source, scope, report).test(node, context)


def _compiled(text: Scalar, lines: list[str], scope: Scope) -> Compiled:
    code = "\n".join(lines)
    return Compiled(text.text, code, frozenset(body.reads(code) & {*scope.names, "filters"}), text.span)
