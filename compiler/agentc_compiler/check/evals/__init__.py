"""Checks an agent's evals against its types. Their files of rows are read by the commands."""

import re
from dataclasses import replace

from agentc_compiler.check.checked import CheckedAgent, CheckedEval, CheckedModel
from agentc_compiler.check.evals.codes import INVALID_EVAL
from agentc_compiler.check.evals.scores import check_requirements, check_score
from agentc_compiler.check.models import check_entry, checked_model
from agentc_compiler.check.scopes import Scopes
from agentc_compiler.check.spec_tests import Setups
from agentc_compiler.expressions.context import Group
from agentc_compiler.ir.evals import Eval
from agentc_compiler.ir.types import NUMBER, STRING, Field, Named, Type, describe, reachable
from agentc_compiler.project.codes import OUTSIDE_PROJECT
from agentc_compiler.project.files import from_root
from agentc_compiler.python.names import field_names
from agentc_compiler.spec.codes import MISPLACED_KEY, MISSING_KEY
from agentc_compiler.spec.evals import EvalSpec, ScoreSpec
from agentc_compiler.syntax.cursor import Known, offer
from agentc_compiler.syntax.nodes import Scalar
from agentc_compiler.types import kinds
from agentc_compiler.types.references import fix_names, record

_HEAD_BYTES = 20_000
_NO_LABELS = "list the columns that hold the labels under 'expected', as in: expected: {team: string}"


def check_evals(agent: CheckedAgent, scopes: Scopes, ended_steps: Group | None = None) -> list[CheckedEval]:
    setups = Setups(agent, scopes)
    found = (_check(name, spec, agent, scopes, setups, ended_steps) for name, spec in agent.spec.evals or () if spec)
    return [each for each in found if each]


def _check(
    name: Scalar, spec: EvalSpec, agent: CheckedAgent, scopes: Scopes, setups: Setups, ended_steps: Group | None
) -> CheckedEval | None:
    report, labels = scopes.report, agent.labels.get(name.text)
    setup = setups.of(name, spec)
    for column, _ in spec.expected or ():
        fields = kinds.fields(agent.output.type, scopes.table).values()
        offer(column, "field", (Known(f.name, describe(f.type, scopes.table), f.description) for f in fields))
    names: dict[str, Type] = {} if agent.workflow and agent.input else {"prompt": STRING}
    if labels:
        names["expected"] = labels
    scope = scopes.after_run(agent.output.type, ended_steps, **names)
    scope = replace(scope, advice=lambda unknown: _NO_LABELS if unknown == "expected" else None)
    written = [*(spec.scores or ())]
    if spec.scores and not written:
        report.error(INVALID_EVAL, spec.span("scores"), "this eval has no score", "add one, as 'NAME: EXPRESSION'")
    python_names = field_names(key.text for key, _ in written)
    scores = [check_score(key, python_names[key.text], score, scope, report) for key, score in written if score]
    judges = {key.text: _judge(score, agent, scopes) for key, score in written if score and score.judge}
    means = [Field(key.text, python_names[key.text], NUMBER, span=key.span) for key, _ in written]
    for key, _ in written:
        record(report, "field", key.text, key.span, key.span)
    requirements = check_requirements(spec.require or (), means, scope, report) if written else ()
    if not spec.rows:
        return None
    checked = Eval(
        name=name.text,
        span=name.span,
        rows=_rows_file(spec.rows, scopes),
        rows_span=spec.rows.span,
        sheet=spec.sheet.text if spec.sheet else None,
        encoding=spec.encoding.text if spec.encoding else None,
        dates=spec.dates,
        decimal=spec.decimal,
        timezone=spec.timezone.text if spec.timezone else None,
        labels=labels.name if isinstance(labels, Named) else None,
        setup=setup,
        scores=tuple(filter(None, scores)),
        requirements=requirements,
    )
    if report.references is not None:
        _record_columns(checked.rows, labels, agent, scopes)
    return CheckedEval(checked, {score: model for score, model in judges.items() if model})


def _record_columns(rows: str, labels: Type | None, agent: CheckedAgent, scopes: Scopes) -> None:
    """The file is not parsed, so a field counts as a column if the file's start has its name, or is not plain text."""
    tree = scopes.files.tree
    try:
        start = tree.read(rows, _HEAD_BYTES) if tree.is_inside(rows) and tree.is_file(rows) else b""
    except OSError:
        return
    text = _as_header(start.decode(errors="replace"))
    is_plain = not re.search("[\0\ufffd]", text[:-1])
    types = [each for each in (labels, agent.input and agent.input.type, scopes.deps) if each]
    fields = (field for part in reachable(types, scopes.table) for field in kinds.fields(part, scopes.table).values())
    named = (
        f for f in fields if not is_plain or re.search(rf"(?<![^\W_]){re.escape(_as_header(f.name))}(?![^\W_])", text)
    )
    fix_names(scopes.report, named, f"may be a column of {rows}")


def _as_header(text: str) -> str:
    return re.sub(r"[\W_]+", "_", text.casefold()).strip("_")


def _rows_file(rows: Scalar, scopes: Scopes) -> str:
    """A missing file stops no run of the agent, so it is left to the check of the labels."""
    path = from_root(rows.text, rows.span)
    if not scopes.files.has(rows.text, rows.span) and not scopes.files.tree.is_inside(path):
        message = f"'{rows.text}' is outside the project"
        scopes.report.error(OUTSIDE_PROJECT, rows.span, message, "copy the file into the project")
    return path


def _judge(score: ScoreSpec, agent: CheckedAgent, scopes: Scopes) -> CheckedModel | None:
    if score.model:
        check_entry(score.model, scopes.project.policy, scopes.report)
        if score.model.when:
            scopes.report.error(MISPLACED_KEY, score.model.key_span("when"), "a judge has one model", "remove this")
    elif not (score.has("model") or agent.spec.has("model")):
        help = "add 'model: PROVIDER:NAME' beside 'judge'"
        scopes.report.error(MISSING_KEY, score.key_span("judge"), "this judge has no model", help)
    entry = score.model or next(iter(agent.spec.model or ()), None)
    return checked_model(entry, None, scopes) if entry else None
