"""An eval's scores, and what it requires of their means."""

import ast
import re
from collections.abc import Sequence
from dataclasses import replace

from agentc_compiler.check.evals.codes import INVALID_EVAL
from agentc_compiler.diagnostics import Report
from agentc_compiler.expressions import Scope, compile_expectations, compile_expression, compile_template
from agentc_compiler.expressions.lint.placeholders import check_placeholders
from agentc_compiler.expressions.optional_fields import fields_allowed_empty
from agentc_compiler.ir.evals import Score
from agentc_compiler.ir.tests import Expectation
from agentc_compiler.ir.types import INTEGER, NULL, NUMBER, Field, Named, ObjectDefinition, Type
from agentc_compiler.python.names import variable_name
from agentc_compiler.spec.codes import MISSING_KEY
from agentc_compiler.spec.evals import ScoreSpec
from agentc_compiler.syntax.nodes import Scalar
from agentc_compiler.types import kinds

_NUMBERS = {"integer", "number", "decimal"}
_SIDE = r"(output|expected)(?:\.\w+|\[[^\]]+\])*"
_TWO_LABELS = re.compile(rf"[\s{{(]*{_SIDE}\s*==\s*{_SIDE}[\s}})]*")


def check_score(name: Scalar, python_name: str, spec: ScoreSpec, scope: Scope, report: Report) -> Score | None:
    score = _check_score(name, python_name, spec, scope, report)
    if not score or "expected" not in score.code.uses:
        return score
    variable = variable_name("expected", scope.table)
    read = {
        node.attr
        for node in ast.walk(ast.parse(score.code.body))
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name) and node.value.id == variable
    }
    labels = kinds.fields(scope.names["expected"], scope.table).values()
    optional = [each for each in labels if each.python_name in read and NULL in kinds.members(each.type, scope.table)]
    # A statement cannot print a label that may be empty, so a judge's author has said what to do without one.
    allowed = fields_allowed_empty(spec.value, "expected", scope) if spec.value and not spec.judge else None
    needed = tuple(each.python_name for each in optional if allowed is not None and each.name not in allowed)
    others = tuple(each.python_name for each in optional if each.python_name not in needed)
    return replace(score, needed_labels=needed, other_labels=others)


def _check_score(name: Scalar, python_name: str, spec: ScoreSpec, scope: Scope, report: Report) -> Score | None:
    if spec.judge:
        if not spec.judge.text.strip():
            report.error(INVALID_EVAL, spec.judge.span, "the judge has no statement", "say what should be true")
        check_placeholders(spec.judge, scope, report)
        statement = compile_template(spec.judge, scope, report)
        return Score(name.text, python_name, "judge", statement) if statement else None
    if not spec.value:
        if not spec.has("value", "judge"):
            report.error(MISSING_KEY, name.span, "this score measures nothing", "add 'judge' with a statement")
        return None
    if found := compile_expression(spec.value, scope, Report()):
        members = [member for member in kinds.members(found[1], scope.table) if member != NULL]
        given = set(map(kinds.kind, members))
        if given and given <= _NUMBERS:
            compile_expression(spec.value, scope, report)  # For its warnings.
            return Score(name.text, python_name, "number", found[0])
        if given != {"boolean"}:
            message = (
                f"a score is true, false or a number, but this is {kinds.describe(members or [NULL], scope.table)}"
            )
            help = "compare it with something, as in output.team == expected.team, or count it with '| length'"
            report.error(INVALID_EVAL, spec.value.span, message, help)
            return None
    for checked in compile_expectations([spec.value], scope, report):
        return Score(name.text, python_name, "boolean", checked.condition, _labels(checked))
    return None


def _labels(checked: Expectation) -> tuple[str, str] | None:
    sides = _TWO_LABELS.fullmatch(checked.condition.source)
    if not sides or sides[1] == sides[2] or len(checked.operands) != 2:
        return None
    expected, predicted = sorted(checked.operands, key=lambda operand: "expected" not in operand[0].split(".")[0])
    return expected[1], predicted[1]


def check_requirements(
    texts: Sequence[Scalar], scores: Sequence[Field], of_runs: Scope, report: Report
) -> tuple[Expectation, ...]:
    means = ObjectDefinition("<scores>", tuple(scores), spec_name="scores")

    def advice(name: str) -> str | None:
        if name in of_runs.names or name == "steps":
            return "'require' sees only 'scores', 'cost' and 'errors': measure this under 'scores'"
        return None

    names: dict[str, Type] = {"scores": Named(means.name), "cost": NUMBER, "errors": INTEGER}
    scope = replace(of_runs, names=names, table={means.name: means}, context=None, advice=advice)
    return tuple(checked for text in texts for checked in compile_expectations([text], scope, report))
