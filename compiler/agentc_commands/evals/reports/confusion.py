"""Which labels are mistaken for which."""

from collections import Counter
from dataclasses import dataclass
from enum import Enum
from typing import TypeAlias

# Where the labels are free text, each row has its own.
_MOST_COUNTED = 200
_MOST_SHOWN = 12


class Unnamed(Enum):
    OTHER = "other labels"
    FAILED = "no answer"


Label: TypeAlias = str | Unnamed


@dataclass(frozen=True)
class ConfusionTable:
    expected: list[Label]
    predicted: list[Label]
    counts: Counter[tuple[Label, Label]]
    mistakes: list[tuple[str, str, int]]
    """The commonest first: the expected label, the one given in its place, and how often."""


class Confusion:
    def __init__(self) -> None:
        self._labels: set[str] = set()
        self._counts: Counter[tuple[Label, Label]] = Counter()

    def add(self, expected: str, predicted: str | None) -> None:
        self._counts[self._counted(expected), Unnamed.FAILED if predicted is None else self._counted(predicted)] += 1

    def table(self) -> ConfusionTable:
        uses: Counter[str] = Counter()
        for pair, count in self._counts.items():
            uses.update({label: count for label in pair if isinstance(label, str)})
        # Labels that no row expects come last, so that the right answers lie on the diagonal.
        wanted = {expected for expected, _ in self._counts}
        commonest = [label for label, _ in uses.most_common(_MOST_SHOWN)]
        shown: list[Label] = [*sorted(commonest, key=lambda label: (label not in wanted, label))]

        def cell(label: Label) -> Label:
            return label if label in shown or label is Unnamed.FAILED else Unnamed.OTHER

        counts: Counter[tuple[Label, Label]] = Counter()
        for (expected, predicted), count in self._counts.items():
            counts[cell(expected), cell(predicted)] += count
        rows, columns = {pair[0] for pair in counts}, {pair[1] for pair in counts}
        mistakes = [
            (expected, predicted, count)
            for (expected, predicted), count in self._counts.most_common()
            if isinstance(expected, str) and isinstance(predicted, str) and expected != predicted
        ]
        return ConfusionTable(
            [label for label in (*shown, *Unnamed) if label in rows],
            [*shown, *(label for label in Unnamed if label in columns)],
            counts,
            mistakes[:3],
        )

    def _counted(self, label: str) -> Label:
        if len(self._labels) < _MOST_COUNTED:
            self._labels.add(label)
        return label if label in self._labels else Unnamed.OTHER
