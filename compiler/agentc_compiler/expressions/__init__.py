"""Checks templates and expressions against a spec's types, and compiles them to the bodies of Python functions."""

from collections.abc import Sequence
from dataclasses import replace

from jinja2.nodes import Expr

from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.expressions import body, limits
from agentc_compiler.expressions.checker import ExpressionChecker
from agentc_compiler.expressions.context import Binding, Context
from agentc_compiler.expressions.facts import BROKEN, Facts, Test
from agentc_compiler.expressions.lint.constant_conditions import reads_a_name, warn_if_constant
from agentc_compiler.expressions.odd_names import explaining_odd_names
from agentc_compiler.expressions.operands import OperandRecorder
from agentc_compiler.expressions.parsing.blocks import Block, Print
from agentc_compiler.expressions.parsing.lexing import whole_expression
from agentc_compiler.expressions.parsing.nesting import Budget, parse_template
from agentc_compiler.expressions.parsing.source import Source
from agentc_compiler.expressions.parsing.tags import parse_expression
from agentc_compiler.expressions.scope import Scope
from agentc_compiler.expressions.statements import check_template, claim
from agentc_compiler.expressions.text import revealed, serialisable
from agentc_compiler.ir.templates import Compiled
from agentc_compiler.ir.tests import Expectation
from agentc_compiler.ir.types import STRING, Type
from agentc_compiler.python.names import MODULE_NAMES, variable_name
from agentc_compiler.syntax.nodes import Scalar

__all__ = [
    "Scope",
    "compile_assertion",
    "compile_condition",
    "compile_expectations",
    "compile_expression",
    "compile_template",
    "compile_value",
    "compiled_from",
    "condition_of",
    "context_of",
]

_EASILY_MISREAD = ("l", "I", "O")


def compile_template(text: Scalar, scope: Scope, report: Report) -> Compiled | None:
    """The body returns `str`. None after reporting errors."""
    errors, context = report.error_count, context_of(scope)
    statements = check_template(text, scope, context, report)
    if report.error_count > errors:
        return None
    compiled = compiled_from(text, body.returning_text(statements, claim("parts", context), scope.table), scope)
    texts = [statement for statement in statements if isinstance(statement, str)]
    return replace(compiled, constant="".join(texts)) if len(texts) == len(statements) else compiled


def compile_condition(text: Scalar, scope: Scope, report: Report) -> Compiled | None:
    """The body returns `bool`. A comparison with a missing value is an error, since false would skip an approval."""
    errors = report.error_count
    test = condition_of(text, scope, replace(context_of(scope), on_missing="refuse"), report)
    return None if report.error_count > errors else compiled_from(text, [f"return {test.as_bool[0]}"], scope)


def compile_expectations(texts: Sequence[Scalar], scope: Scope, report: Report) -> list[Expectation]:
    """Each may rely on those before it. A comparison with a missing value, such as the last of no calls, is false."""
    context, expectations = replace(context_of(scope), on_missing="fail"), []
    for text in texts:
        errors, source, test = report.error_count, Source(text), BROKEN
        expressions = OperandRecorder(source, scope, report)
        with explaining_odd_names(source, scope, report), report.catching():
            node = parse_expression(source, whole_expression(source))
            test = expressions.test(node, context)
        if report.error_count == errors:
            warn_if_constant(node, source, report)
            condition = compiled_from(text, [f"return {test.as_bool[0]}"], scope)
            expectations.append(Expectation(condition, tuple(expressions.operands.items())))
        context = context.given(test.if_true)
    return expectations


def compile_assertion(condition: Scalar, message: Scalar, scope: Scope, report: Report) -> Compiled | None:
    """The body returns None if the condition holds, and otherwise the message."""
    errors, context = report.error_count, context_of(scope)
    test = condition_of(condition, scope, replace(context, on_missing="fail"), report)
    statements = check_template(message, scope, context.given(test.if_false), report)
    if report.error_count > errors:
        return None
    failing = body.returning_text(statements, claim("parts", context), scope.table)
    return compiled_from(condition, [f"if {test.code}:", "    return None", *failing], scope)


def compile_expression(text: Scalar, scope: Scope, report: Report) -> tuple[Compiled, Type] | None:
    """The body returns the value, or None where that is missing."""
    source = Source(text)
    with explaining_odd_names(source, scope, report), report.catching():
        return _value(source, parse_expression(source, whole_expression(source)), text, scope, report)
    return None


def compile_value(text: Scalar, scope: Scope, report: Report) -> tuple[Compiled, Type] | None:
    """A template for a service. One that is a lone `{{ }}` keeps the type of its value."""
    source = Source(text)
    match first_blocks(source):
        case [Print(node)]:
            with explaining_odd_names(source, scope, report):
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
    errors, context, expressions = report.error_count, context_of(scope), ExpressionChecker(source, scope, report)
    found = expressions.value(node, context)
    expressions.note_sent(found)
    if scope.reader != "model":
        found = expressions.attempt(context, lambda: serialisable(revealed(found)), found)
    if report.error_count > errors or found.is_unknown:
        return None
    value = found.or_none()
    return compiled_from(text, [f"return {value.code}"], scope), value.type


def context_of(scope: Scope) -> Context:
    if scope.context:
        return replace(scope.context, taken={*MODULE_NAMES, *_EASILY_MISREAD, *scope.context.taken, *scope.table})
    size = limits.ASSUMED_SIZE
    names = {name: Binding(variable_name(name, scope.table), type_, size, size) for name, type_ in scope.names.items()}
    variables = (binding.code for binding in names.values())
    return Context(names, {*MODULE_NAMES, *_EASILY_MISREAD, *variables, *scope.table}, Facts())


def condition_of(text: Scalar, scope: Scope, context: Context, report: Report) -> Test:
    source = Source(text)
    with explaining_odd_names(source, scope, report):
        try:
            node = parse_expression(source, whole_expression(source))
        except Mistake as mistake:
            report.add(mistake.diagnostic)
            return BROKEN
        errors = report.error_count
        test = ExpressionChecker(source, scope, report).test(node, context)
    # An approval rule that reads nothing gets an error from the check of its tool.
    is_refused = context.on_missing == "refuse" and "args" in scope.names and not reads_a_name(node)
    if report.error_count == errors and not is_refused:
        quiet = ExpressionChecker(source, scope, Report())
        warn_if_constant(node, source, report, lambda part: quiet.value(part, context))
    return test


def compiled_from(text: Scalar, lines: list[str], scope: Scope) -> Compiled:
    code = "\n".join(lines)
    read = body.reads(code)
    if scope.context:
        variables = frozenset(name for name in read if name in scope.context.taken or name == "filters")
        return Compiled(text.text, code, variables, text.span)
    uses = frozenset(name for name in [*scope.names, "filters"] if variable_name(name, scope.table) in read)
    return Compiled(text.text, code, uses, text.span)
