"""What an eval gives to its reports. Rows are read from disk when asked for, so none has to stay in memory."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal, TypeAlias

from pydantic import JsonValue

from agentc_runtime import ModelMessage


@dataclass(frozen=True)
class Score:
    name: str
    kind: Literal["boolean", "number"]
    source: str
    """The expression, or the judge's statement, as the spec has it."""
    judge: str | None = None
    """The model that judges. Every report calls such a score model-labelled."""
    has_labels: bool = False
    """It has the form `output.x == expected.y`, so its marks make a confusion table."""


@dataclass(frozen=True)
class Mark:
    """One score of one run."""

    value: bool | float | None
    """If the run or the score failed, False for a yes-or-no score and None for a number."""
    reason: str | None = None
    """A judge's reason, or why the score could not be worked out."""
    expected: str | None = None
    predicted: str | None = None
    """The two labels of a score that `has_labels`. A failed run predicts None."""
    empty_label: Literal["left out", "none"] | None = None
    """Set if a label that the score reads is empty: the row is then left out and has no value, or it expects none."""


@dataclass(frozen=True)
class RowResult:
    """One run of one row."""

    line: int
    """Where the row starts in its file."""
    repeat: int
    """Counts from 0. The runs of one row are not independent, so statistics take the row as their unit."""
    request: JsonValue
    """The prompt, or the input."""
    expected: Mapping[str, JsonValue]
    output: JsonValue
    marks: Mapping[str, Mark]
    """By the score's name, for every score."""
    error: str | None = None
    """Why the run, a judge or a score failed."""
    cost: Decimal | None = None
    """In US dollars, when the run was made, without the judges. None if a price is unknown."""
    seconds: float = 0.0
    """How long its requests and tool calls took when they were made."""
    conversation: Callable[[], list[ModelMessage]] = field(default=list, compare=False, repr=False)


@dataclass(frozen=True)
class Requirement:
    source: str
    is_met: bool
    found: str = ""
    """The values that it read, such as `scores.right_team is 0.85`."""


@dataclass(frozen=True)
class Variant:
    name: str
    """The model, or the git revision."""
    results: Callable[[], Iterator[RowResult]]
    """By line and then by repeat. All variants of an eval have the same runs in the same order, so they zip."""
    rows: int
    errors: int
    """How many runs have an `error`."""
    cost: Decimal | None
    judge_cost: Decimal | None = Decimal(0)
    requirements: tuple[Requirement, ...] = ()
    """None are asked of an old revision."""

    @property
    def passed(self) -> bool:
        return all(requirement.is_met for requirement in self.requirements)


@dataclass(frozen=True)
class EvalResult:
    """Its rows can be read until the `with` block that gave it ends."""

    agent: str
    name: str
    scores: tuple[Score, ...]
    variants: tuple[Variant, ...]
    """The others are compared with the first."""
    repeat: int = 1
    rows_file: str = ""
    spec_file: str = ""
    spec_line: int = 1
    """Where the eval is written. Both files are relative to the project."""
    absent_at: str | None = None
    """The revision to compare with, if it did not have the agent."""

    @property
    def passed(self) -> bool:
        return all(variant.passed for variant in self.variants)


@dataclass(frozen=True)
class Progress:
    done: int
    total: int
    """Runs, over all variants of this eval."""
    errors: int


OnProgress: TypeAlias = Callable[[Progress], None]
