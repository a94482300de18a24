"""The rows that a report shows in full. Their number and their text are bounded, however large the eval is."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field

from pydantic import JsonValue

from agentc_commands.evals.results import RowResult, Score
from agentc_commands.testing.report import turns

_MOST_ROWS = 50
_MOST_CHARACTERS = 500_000
"""Both for each group."""
_MOST_TURNS = 20
_LONGEST_TEXT = 2_000


@dataclass(frozen=True)
class ExampleMark:
    score: Score
    values: list[bool | float | None]
    """One for each repeat."""
    reason: str


@dataclass(frozen=True)
class ExampleRun:
    """What one variant made of a row. Of several runs, the text is that of the worst."""

    output: str
    error: str
    marks: list[ExampleMark]
    turns: list[tuple[str, str]]


@dataclass(frozen=True)
class Example:
    line: int
    request: str
    expected: str
    runs: list[ExampleRun]


@dataclass
class Group:
    title: str
    total: int = 0
    shown: list[Example] = field(default_factory=list)
    characters: int = 0


class Examples:
    def __init__(self, scores: Sequence[Score]) -> None:
        self._scores = scores
        self._booleans = [score.name for score in scores if score.kind == "boolean"]
        # A number, such as a length, differs on nearly every row. It counts only where there is nothing else.
        self._compared = self._booleans or [score.name for score in scores]
        self.differing = Group("Rows on which the variants differ")
        self.failed = Group("Rows with an error")
        self.wrong = Group("Rows that missed a score")

    def add(self, variants: Sequence[Sequence[RowResult]]) -> None:
        """Takes one row: each variant's runs of it."""
        if (group := self._group(variants)) is None:
            return
        group.total += 1
        if len(group.shown) < _MOST_ROWS and group.characters < _MOST_CHARACTERS:
            first = variants[0][0]
            expected = _text(dict(first.expected)) if first.expected else ""
            example = Example(first.line, _text(first.request), expected, [self._run(runs) for runs in variants])
            group.shown.append(example)
            group.characters += len(repr(example))

    def _group(self, variants: Sequence[Sequence[RowResult]]) -> Group | None:
        if any(run.error for runs in variants for run in runs):
            return self.failed
        for name in self._compared:
            if len({sum(run.marks[name].value or 0 for run in runs) for runs in variants}) > 1:
                return self.differing
        return self.wrong if any(self._misses(run) for run in variants[0]) else None

    def _misses(self, run: RowResult) -> int:
        return sum(run.marks[name].value is False for name in self._booleans)

    def _run(self, runs: Sequence[RowResult]) -> ExampleRun:
        worst = max(runs, key=lambda run: (bool(run.error), self._misses(run)))
        marks = [
            ExampleMark(
                score, [run.marks[score.name].value for run in runs], _text(worst.marks[score.name].reason or "")
            )
            for score in self._scores
        ]
        said = [(speaker, _text(text)) for speaker, text in turns(worst.conversation())]
        if (extra := len(said) - _MOST_TURNS) > 1:
            said[_MOST_TURNS // 2 : -_MOST_TURNS // 2] = [("", f"[{extra:,} turns are left out]")]
        output = "" if worst.error and worst.output is None else _text(worst.output)
        return ExampleRun(output, _text(worst.error or ""), marks, said)


def _text(value: JsonValue) -> str:
    if isinstance(value, dict) and value:
        text = "\n".join(f"{name}: {_inline(each)}" for name, each in value.items())
    else:
        text = _inline(value)
    extra = len(text) - _LONGEST_TEXT
    return f"{text[:_LONGEST_TEXT]}… [{extra:,} more characters are left out]" if extra > 50 else text


def _inline(value: JsonValue) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
