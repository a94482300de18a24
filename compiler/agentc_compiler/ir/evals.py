"""The evals of an agent. Only the classes of their labels reach the generated code."""

from dataclasses import dataclass, field
from typing import Literal

from agentc_compiler.diagnostics.source import Span
from agentc_compiler.ir.capabilities import ModelEntry
from agentc_compiler.ir.templates import Compiled
from agentc_compiler.ir.tests import Expectation, SpecTest


@dataclass(frozen=True)
class Score:
    name: str
    python_name: str
    kind: Literal["boolean", "number", "judge"]
    code: Compiled
    """Of a judge, the statement."""
    labels: tuple[str, str] | None = None
    """For `output.x == expected.y`, the Python of the expected label and of the predicted one."""
    needed_labels: tuple[str, ...] = ()
    """The Python names of the optional labels without which a row is left out of the score."""
    other_labels: tuple[str, ...] = ()
    """Those that the score has a use for when they are empty."""


@dataclass(frozen=True, kw_only=True)
class Eval:
    name: str
    span: Span
    rows: str
    """The file's path from the project's root."""
    rows_span: Span
    sheet: str | None
    encoding: str | None
    dates: Literal["dmy", "mdy"] | None
    decimal: Literal["comma", "point"] | None
    timezone: str | None
    labels: str | None
    """The name of the type that `expected` has."""
    setup: SpecTest
    """The deps, and what stands in for tools, steps and approvals."""
    scores: tuple[Score, ...]
    requirements: tuple[Expectation, ...]
    judges: dict[str, ModelEntry] = field(default_factory=dict)
    """By the score's name."""
