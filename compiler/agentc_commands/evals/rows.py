"""An eval's file of rows: opening it, checking them, and choosing a sample."""

import heapq
import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import fields
from hashlib import sha256
from itertools import islice
from pathlib import Path

from agentc_commands.batch.fields import Fields
from agentc_commands.batch.formats.options import ReadOptions
from agentc_commands.batch.formats.reading import open_rows
from agentc_commands.batch.formats.suffixes import Input
from agentc_commands.batch.rows import BatchError, Row
from agentc_commands.evals.row_inputs import RowInputs
from agentc_compiler.check.evals.codes import INVALID_EVAL
from agentc_compiler.diagnostics import Diagnostic
from agentc_compiler.diagnostics.wording import suggestion
from agentc_compiler.ir.agent import Agent
from agentc_compiler.ir.evals import Eval
from agentc_compiler.ir.json_schema import json_schema
from agentc_compiler.ir.types import Choice, Field, JsonObject, Named, ObjectDefinition, alternatives
from agentc_compiler.project.codes import MISSING_FILE
from agentc_compiler.project.layout import Project
from agentc_runtime.for_commands import Validator, json_text

_MOST_ROWS_NAMED = 10
_FOR_A_MISSING_LABEL = (
    "fill it in, or make its type optional under 'expected': a score then leaves the row out, "
    "unless the output is optional too, where an empty label means that none is the right answer"
)


class BadRows(Exception):
    def __init__(self, diagnostics: list[Diagnostic]) -> None:
        self.diagnostics = diagnostics


def check_rows(project: Project, agent: Agent) -> list[Diagnostic]:
    found = []
    for each in agent.evals:
        try:
            with checked_rows(project, agent, each, ReadOptions()) as rows:
                for warning in rows.warnings:
                    message = f"{each.rows}: {warning.replace(' and is only passed through', '')}"
                    found.append(Diagnostic("warning", INVALID_EVAL, each.rows_span, message, "rename the column"))
        except BadRows as bad:
            found += bad.diagnostics
    return found


@contextmanager
def checked_rows(
    project: Project, agent: Agent, eval_: Eval, flags: ReadOptions, folder: Path | None = None
) -> Iterator[Input]:
    """Raises `BadRows`. A flag that is given overrules the eval's key of the same name."""
    if not project.tree.is_file(eval_.rows):
        message, help = f"there is no file '{eval_.rows}'", "a path starts from the folder of the spec"
        raise BadRows([Diagnostic("error", MISSING_FILE, eval_.rows_span, message, help)])
    options = ReadOptions(**{f.name: getattr(flags, f.name) or getattr(eval_, f.name) for f in fields(ReadOptions)})
    path, columns = project.root / eval_.rows, Fields(agent, shared_deps(eval_), _labels(agent, eval_))
    with ExitStack() as stack:
        try:
            rows = stack.enter_context(open_rows(path, columns, options, folder))
            mistakes = _mistakes(rows, RowInputs(agent, columns, path.parent), agent, eval_)
            found = [*islice(mistakes, _MOST_ROWS_NAMED)]
            if more := sum(1 for _ in mistakes):
                found.append(_error(eval_, f"{eval_.rows} has {more} more such mistakes", "mend these first"))
        except (BatchError, OSError) as error:
            message = _for_a_spec(str(error).replace(str(path), eval_.rows))
            found = [_error(eval_, message, "change the file, or the eval's keys")]
        if found:
            raise BadRows(found)
        yield rows


def shared_deps(eval_: Eval) -> JsonObject:
    deps = json_text.load(eval_.setup.deps_json)
    assert isinstance(deps, dict)
    return deps


def sample(count: int, limit: int | None) -> set[int] | None:
    """The positions of the chosen rows, or None for all. A larger sample holds the smaller, whose replies are kept."""
    if limit is None or limit >= count:
        return None
    return set(heapq.nsmallest(limit, range(count), key=lambda position: sha256(b"%d" % position).digest()))


def _labels(agent: Agent, eval_: Eval) -> tuple[Field, ...]:
    definition = agent.types[eval_.labels] if eval_.labels else None
    return definition.fields if isinstance(definition, ObjectDefinition) else ()


def _mistakes(rows: Input, inputs: RowInputs, agent: Agent, eval_: Eval) -> Iterator[Diagnostic]:
    validator = Validator(json_schema(Named(eval_.labels), agent.types)) if eval_.labels else None
    labels = {field.name: field for field in _labels(agent, eval_)}
    for row in rows.rows():
        where = f"{eval_.rows}, line {row.line}"
        if row.problem:
            yield _error(eval_, f"{where}: {_for_a_spec(row.problem)}", "change that row")
            continue
        yield from (_error(eval_, f"{where}: {mistake}", "change that row") for mistake in inputs.mistakes(row))
        if validator and (problems := validator(json.loads(json_text.write(row.expected)))):
            name = str(next(iter(problems[0].location), ""))
            if name in row.expected:
                message = f"{where}: the label '{name}' does not fit: {problems[0].message}"
                yield _error(eval_, message, _fix(row, labels[name], agent))
            else:
                name = next((n for n, field in labels.items() if field.required and n not in row.expected), name)
                yield _error(eval_, f"{where}: the label '{name}' is missing", _FOR_A_MISSING_LABEL)


def _fix(row: Row, label: Field, agent: Agent) -> str:
    choices = (option for option in alternatives(label.type, agent.types) if isinstance(option, Choice))
    allowed = [str(value) for choice in choices for value in choice.values]
    otherwise = "change the label, or its type under 'expected'"
    return suggestion(str(row.expected[label.name]), allowed, otherwise) if allowed else otherwise


def _for_a_spec(message: str) -> str:
    """The readers name the flags of `agentc batch`, which an eval has as keys."""
    message = message.replace("ass it with --deps", "ut it under the eval's 'deps'")
    for option in fields(ReadOptions):
        message = message.replace(f"--{option.name} ", f"{option.name}: ").replace(f"--{option.name}", option.name)
    return message.removesuffix(".")


def _error(eval_: Eval, message: str, help: str) -> Diagnostic:
    return Diagnostic("error", INVALID_EVAL, eval_.rows_span, message, help)
