"""The keys of an eval."""

from typing import Annotated, Literal

from agentc_compiler.spec.field import FieldSpec
from agentc_compiler.spec.model import ModelSpec
from agentc_compiler.spec.reading.advice import table
from agentc_compiler.spec.reading.sections import Entries, Section, key, read_section
from agentc_compiler.spec.reading.values import (
    TEXT_SCHEMA,
    Expression,
    FilePath,
    Items,
    Prose,
    ReadContext,
    Reader,
    Text,
    one_of,
)
from agentc_compiler.spec.tests import TestSpec
from agentc_compiler.syntax.nodes import Node

DateOrder = Literal["dmy", "mdy"]
DecimalMark = Literal["comma", "point"]


def _read_model(node: Node, reading: ReadContext) -> ModelSpec | None:
    return read_section(ModelSpec, node, reading.report, reading.key)


class ScoreSpec(Section):
    """An expression that gives true, false or a number, or a statement for a model to judge."""

    shorthand = ("value",)
    exclusive = (("value", "judge"), ("value", "model"))
    habits = table({"rubric criteria statement prompt llm_judge": "judge", "assert expression": "value"})
    advice = table({"threshold min": "write it under the eval's 'require', as in: - scores.NAME >= 0.9"})

    value: Expression | None = key(
        "A condition or a number to measure in each run, such as output.team == expected.team."
    )
    judge: Prose | None = key("A statement that a model holds against the row's input and output: a template.")
    model: Annotated[ModelSpec, Reader(_read_model, TEXT_SCHEMA, (ModelSpec,), holds="model")] | None = key(
        "The model that judges. The default is the spec's first."
    )


class EvalSpec(TestSpec):
    """Runs of the agent on the rows of a file, and how to score them."""

    required = {"rows": "_data/tickets.csv", "scores": "{right_team: output.team == expected.team}"}
    without = frozenset(("prompt", "input", "script", "refused", "fails", "expect"))
    habits = table(
        {
            "dataset data file cases": "rows",
            "labels expected_output": "expected",
            "metrics evaluators scorers graders": "scores",
            "assert thresholds threshold requires": "require",
            "mocks results stubs": "tools",
            "vars": "deps",
            "approval": "approve",
        }
    )
    advice = table(
        {
            "prompt input": "remove it: each row of the file has its own",
            "expect": "write 'expected' for the columns that hold labels, or 'scores' for what each run should do",
            "script": "remove it: an eval asks the real model",
            "model models": "choose models with: agentc eval --model PROVIDER:NAME",
            "judge": "give it a name under 'scores', as in: polite: {judge: The reply is polite.}",
            "repeat limit concurrency": "this is a flag of the command: see agentc eval --help",
            "name description": "say it in the eval's name, or in a comment that starts with #",
        }
    )

    rows: FilePath | None = key("The file of rows, by its path from this spec.")
    expected: Entries[FieldSpec] | None = key("The columns that hold the labels, with their types.")
    scores: Entries[ScoreSpec] | None = key("What is measured in each run, by name.")
    require: Items[Expression] | None = key(
        "Conditions on each score's mean, cost and errors. If one fails, the eval does."
    )
    sheet: Text | None = key("The sheet of a workbook that holds the rows.")
    encoding: Text | None = key("The encoding of a text file, such as windows-1252.")
    dates: Annotated[DateOrder, one_of(DateOrder)] | None = key(
        "Whether the file's dates have the day first: dmy or mdy."
    )
    decimal: Annotated[DecimalMark, one_of(DecimalMark)] | None = key("The file's decimal mark: comma or point.")
    timezone: Text | None = key("The zone of the file's times that name none, such as Europe/Berlin.")
