"""All that the reports say of an eval, gathered in one pass over its rows."""

import math
from array import array
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from agentc_commands.evals.reports.confusion import Confusion, ConfusionTable
from agentc_commands.evals.reports.examples import Examples
from agentc_commands.evals.results import EvalResult, RowResult, Score, Variant
from agentc_commands.evals.statistics import Comparison, Estimate, Mean, PairedTest


@dataclass(frozen=True)
class ScoreSummary:
    score: Score
    estimate: Estimate
    comparison: Comparison | None
    """With the first variant, which itself has none."""
    confusion: ConfusionTable | None
    unlabelled: int
    """How many rows are left out because a label is empty."""
    expecting_none: int
    """How many count although a label is empty."""


@dataclass(frozen=True)
class Latency:
    """In seconds, of the runs that had no error."""

    median: float
    p95: float


@dataclass(frozen=True)
class VariantSummary:
    variant: Variant
    scores: list[ScoreSummary]
    runs: int
    latency: Latency | None


@dataclass(frozen=True)
class Summary:
    """It can be used after the result's rows have been closed."""

    result: EvalResult
    variants: list[VariantSummary]
    examples: Examples


def summarise(result: EvalResult) -> Summary:
    tallies = [_Tally(result.scores) for _ in result.variants]
    examples = Examples(result.scores)
    runs = zip(*(variant.results() for variant in result.variants), strict=True)
    for _, repeats in groupby(runs, lambda side_by_side: side_by_side[0].line):
        variants = list(zip(*repeats, strict=True))
        examples.add(variants)
        for at, (tally, own) in enumerate(zip(tallies, variants, strict=True)):
            tally.add(own, variants[0] if at else None)
    summaries = [
        tally.summary(variant, is_first=at == 0)
        for at, (tally, variant) in enumerate(zip(tallies, result.variants, strict=True))
    ]
    return Summary(result, summaries, examples)


class _Tally:
    def __init__(self, scores: Sequence[Score]) -> None:
        self._scores = [
            (score, Mean(is_boolean=score.kind == "boolean"), PairedTest(is_boolean=score.kind == "boolean"))
            for score in scores
        ]
        self._confusions = {score.name: Confusion() for score in scores if score.has_labels}
        self._empty_labels: Counter[tuple[str, str | None]] = Counter()
        self._runs = 0
        self._seconds = array("d")

    def add(self, runs: Sequence[RowResult], first_variant: Sequence[RowResult] | None) -> None:
        self._runs += len(runs)
        self._seconds.extend(run.seconds for run in runs if not run.error)
        for score, mean, test in self._scores:
            values = [run.marks[score.name].value for run in runs]
            mean.add(values)
            self._empty_labels[score.name, runs[0].marks[score.name].empty_label] += 1
            if first_variant:
                test.add([run.marks[score.name].value for run in first_variant], values)
        for name, confusion in self._confusions.items():
            for mark in (run.marks[name] for run in runs):
                if mark.expected is not None:
                    confusion.add(mark.expected, mark.predicted)

    def summary(self, variant: Variant, *, is_first: bool) -> VariantSummary:
        tables = {name: confusion.table() for name, confusion in self._confusions.items()}
        scores = [
            ScoreSummary(
                score,
                mean.estimate(),
                None if is_first else test.comparison(),
                tables.get(score.name),
                self._empty_labels[score.name, "left out"],
                self._empty_labels[score.name, "none"],
            )
            for score, mean, test in self._scores
        ]
        seconds = sorted(self._seconds)
        ranks = (math.ceil(len(seconds) * share) - 1 for share in (0.5, 0.95))
        latency = Latency(*(seconds[rank] for rank in ranks)) if seconds else None
        return VariantSummary(variant, scores, self._runs, latency)
