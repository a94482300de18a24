"""Means with 95% intervals, and paired tests. Rows are added one at a time and none is kept.

The row is the unit throughout. Its repeated runs are averaged first, since they say nothing about other rows.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import TypeAlias

SIGNIFICANCE = 0.05
_Z = NormalDist().inv_cdf(1 - SIGNIFICANCE / 2)
# Counting every arrangement takes quadratic time. Beyond this many rows the normal curve is as good.
_MOST_ROWS_COUNTED_EXACTLY = 300

Runs: TypeAlias = Sequence[bool | float | None]
"""One row's values, one for each repeat. None is a run that gave no number."""


@dataclass(frozen=True)
class Estimate:
    rows: int
    mean: float | None = None
    """None if no row has a value."""
    low: float | None = None
    high: float | None = None
    """A number needs two rows to have an interval."""


@dataclass(frozen=True)
class Comparison:
    rows: int
    """Those on which both variants have a value."""
    difference: float | None
    p_value: float | None
    higher: int
    lower: int
    """On how many rows the second variant scored above the first, and below it."""

    @property
    def could_be_chance(self) -> bool:
        return self.p_value is None or self.p_value >= SIGNIFICANCE


class Mean:
    """One score of one variant."""

    def __init__(self, *, is_boolean: bool) -> None:
        self._is_boolean = is_boolean
        self._rows = _Moments()

    def add(self, runs: Runs) -> None:
        if (value := _average(runs)) is not None:
            self._rows.add(value)

    def estimate(self) -> Estimate:
        count = self._rows.count
        if count == 0:
            return Estimate(0)
        mean = self._rows.mean
        if self._is_boolean:
            # A share of a row's runs varies no more than a single yes or no does, so repeats err on the wide side.
            return Estimate(count, mean, *wilson_interval(mean, count))
        if count == 1:
            return Estimate(count, mean)
        margin = _t_critical(count - 1) * self._rows.standard_error
        return Estimate(count, mean, mean - margin, mean + margin)


class PairedTest:
    """One score of two variants, on the same rows."""

    def __init__(self, *, is_boolean: bool) -> None:
        self._is_boolean = is_boolean
        self._differences = _Moments()
        self._higher = self._lower = 0
        self._gaps: Counter[int] = Counter()

    def add(self, first: Runs, second: Runs) -> None:
        before, after = _average(first), _average(second)
        if before is None or after is None:
            return
        self._differences.add(after - before)
        self._higher += after > before
        self._lower += after < before
        if self._is_boolean and after != before:
            self._gaps[round((after - before) * len(first))] += 1

    def comparison(self) -> Comparison:
        count = self._differences.count
        if count == 0:
            return Comparison(0, None, None, 0, 0)
        return Comparison(count, self._differences.mean, self._p_value(), self._higher, self._lower)

    def _p_value(self) -> float:
        differences = self._differences
        if len({abs(gap) for gap in self._gaps}) > 1:
            return _sign_flip_p_value(self._gaps)
        # Where every row differs by the same amount, the t-test would be certain after two rows. Signs are counted.
        if self._is_boolean or differences.standard_error <= abs(differences.mean) * 1e-12:
            return mcnemar_p_value(self._higher, self._lower)
        return _t_p_value(differences.mean / differences.standard_error, differences.count - 1)


def wilson_interval(share: float, rows: int) -> tuple[float, float]:
    pull = _Z**2 / rows
    centre = (share + pull / 2) / (1 + pull)
    margin = _Z * math.sqrt((share * (1 - share) + pull / 4) / rows) / (1 + pull)
    return (0.0 if share == 0 else centre - margin), (1.0 if share == 1 else centre + margin)


def mcnemar_p_value(higher: int, lower: int) -> float:
    """The exact, two-sided test, from the rows that only one of two variants got right."""
    if abs(higher - lower) <= 1:
        return 1.0
    return 2 * _incomplete_beta(0.5, max(higher, lower), min(higher, lower) + 1)


def _sign_flip_p_value(gaps: Counter[int]) -> float:
    """McNemar's test for repeated runs: how often the total is as far from zero if each row's sign is a coin toss."""
    total = abs(sum(gap * rows for gap, rows in gaps.items()))
    if gaps.total() > _MOST_ROWS_COUNTED_EXACTLY:
        spread = math.sqrt(sum(gap**2 * rows for gap, rows in gaps.items()))
        return min(1.0, 2 * NormalDist().cdf((math.gcd(*gaps) - total) / spread))
    # chances[n] is how likely the rows that came up positive are to add up to n.
    chances = [1.0]
    for gap in gaps.elements():
        padding = [0.0] * abs(gap)
        chances = [(without + added) / 2 for without, added in zip(chances + padding, padding + chances, strict=True)]
    largest = len(chances) - 1
    return min(1.0, math.fsum(chance for n, chance in enumerate(chances) if abs(2 * n - largest) >= total))


def _average(runs: Runs) -> float | None:
    values = [value for value in runs if value is not None and math.isfinite(value)]
    return math.fsum(values) / len(values) if values else None


class _Moments:
    """Welford's running variance."""

    def __init__(self) -> None:
        self.count = 0
        self._total = self._centre = self._squares = 0.0

    def add(self, value: float) -> None:
        self.count += 1
        self._total += value
        step = value - self._centre
        self._centre += step / self.count
        self._squares += step * (value - self._centre)

    @property
    def mean(self) -> float:
        # Not the running centre, whose rounding would leave 9 of 10 just short of 0.9.
        return self._total / self.count

    @property
    def standard_error(self) -> float:
        return math.sqrt(self._squares / (self.count - 1) / self.count) if self.count > 1 else 0.0


def _t_p_value(t: float, freedom: int) -> float:
    return _incomplete_beta(freedom / (freedom + t * t), freedom / 2, 0.5)


def _t_critical(freedom: int) -> float:
    low, high = 1.0, 13.0
    for _ in range(45):
        middle = (low + high) / 2
        low, high = (middle, high) if _t_p_value(middle, freedom) > SIGNIFICANCE else (low, middle)
    return high


def _incomplete_beta(x: float, a: float, b: float) -> float:
    """The regularised function, which gives the tails of both the binomial and the t distribution (DLMF 8.17.22)."""
    if x <= 0 or x >= 1:
        return float(x >= 1)
    if x > (a + 1) / (a + b + 2):
        return 1 - _incomplete_beta(1 - x, b, a)
    # The continued fraction, from its far end. It needs terms in proportion to the root of a + b.
    fraction = 1.0
    for m in range(50 + math.isqrt(int(a + b)), -1, -1):
        even = (m + 1) * (b - m - 1) * x / ((a + 2 * m + 1) * (a + 2 * m + 2))
        odd = -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
        fraction = 1 + odd / (1 + even / fraction)
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return math.exp(a * math.log(x) + b * math.log1p(-x) - log_beta) / (a * fraction)
