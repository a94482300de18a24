"""The statistics of an eval, held against SciPy."""

import random

import numpy as np
import pytest
from scipy import stats

from agentc_commands.evals.statistics import Comparison, Estimate, Mean, PairedTest


def estimate(rows, *, is_boolean):
    mean = Mean(is_boolean=is_boolean)
    for runs in rows:
        mean.add(runs)
    return mean.estimate()


def compare(first, second, *, is_boolean):
    test = PairedTest(is_boolean=is_boolean)
    for pair in zip(first, second, strict=True):
        test.add(*pair)
    return test.comparison()


def tosses(chance, rows, share, repeat=1):
    return [[chance.random() < share for _ in range(repeat)] for _ in range(rows)]


@pytest.mark.parametrize("rows", [1, 2, 7, 200, 10_000])
def test_a_share_has_wilsons_interval(rows):
    for right in {0, 1, rows // 2, rows * 9 // 10, rows}:
        found = estimate([[row < right] for row in range(rows)], is_boolean=True)
        assert found.mean == right / rows
        assert (found.low, found.high) == pytest.approx(stats.binomtest(right, rows).proportion_ci(method="wilson"))


@pytest.mark.parametrize("rows", [5, 12, 60, 500, 10_000])
def test_shares_are_compared_by_the_exact_mcnemar_test(rows):
    chance = random.Random(rows)
    for share in (0.3, 0.48, 0.5, 0.52, 0.6):
        first, second = tosses(chance, rows, 0.5), tosses(chance, rows, share)
        higher = sum(b > a for a, b in zip(first, second, strict=True))
        lower = sum(b < a for a, b in zip(first, second, strict=True))
        found = compare(first, second, is_boolean=True)
        assert (found.higher, found.lower, found.difference) == (higher, lower, (higher - lower) / rows)
        expected = stats.binomtest(higher, higher + lower).pvalue if higher + lower else 1
        assert found.p_value == pytest.approx(expected, rel=1e-8, abs=0)


@pytest.mark.parametrize("rows", [2, 3, 30, 10_000])
@pytest.mark.parametrize("centre", [0, 1e6])
def test_numbers_have_a_t_interval_and_a_paired_t_test(rows, centre):
    chance = random.Random(rows)
    first = [chance.gauss(centre, 5) for _ in range(rows)]
    second = [value + chance.gauss(0.1, 2) for value in first]
    found = estimate([[value] for value in first], is_boolean=False)
    interval = stats.ttest_1samp(first, 0).confidence_interval()
    assert (found.low, found.high) == pytest.approx(interval, rel=0, abs=1e-6)
    comparison = compare([[value] for value in first], [[value] for value in second], is_boolean=False)
    assert comparison.p_value == pytest.approx(stats.ttest_rel(first, second).pvalue, rel=1e-7, abs=0)


@pytest.mark.parametrize("is_boolean", [True, False])
def test_repeating_the_same_answers_adds_no_certainty(is_boolean):
    chance = random.Random(1)
    first, second = tosses(chance, 40, 0.6), tosses(chance, 40, 0.8)
    first_often, second_often = [runs * 10 for runs in first], [runs * 10 for runs in second]
    assert estimate(first_often, is_boolean=is_boolean) == estimate(first, is_boolean=is_boolean)
    assert compare(first_often, second_often, is_boolean=is_boolean) == compare(first, second, is_boolean=is_boolean)


@pytest.mark.parametrize(("rows", "share", "tolerance"), [(11, 0.7, 1e-9), (600, 0.52, 0.015)])
def test_repeated_runs_are_compared_by_a_permutation_test_of_rows(rows, share, tolerance):
    chance = random.Random(2)
    first, second = tosses(chance, rows, 0.5, repeat=4), tosses(chance, rows, share, repeat=4)
    gaps = np.sum(second, axis=1) - np.sum(first, axis=1)
    expected = stats.permutation_test([gaps], np.sum, permutation_type="samples", rng=1).pvalue
    assert compare(first, second, is_boolean=True).p_value == pytest.approx(expected, abs=tolerance)


def test_equal_variants_seldom_seem_to_differ_although_each_row_repeats_itself():
    chance = random.Random(3)

    def variant():
        return [tosses(chance, 1, chance.choice([0.05, 0.95]), repeat=5)[0] for _ in range(30)]

    alarms = sum(not compare(variant(), variant(), is_boolean=True).could_be_chance for _ in range(400))
    assert alarms <= 400 * 0.07


def test_too_few_values_give_no_certainty():
    assert estimate([[None], [float("nan")]], is_boolean=False) == Estimate(0)
    assert estimate([[2.0, None, 4.0]], is_boolean=False) == Estimate(1, 3.0)
    assert compare([[None], [1.0]], [[1.0], [None]], is_boolean=False) == Comparison(0, None, None, 0, 0)
    assert compare([[1.0]] * 3, [[1.0]] * 3, is_boolean=False).p_value == 1
    assert compare([[0.1], [0.2], [0.7]], [[0.2], [0.3], [0.8]], is_boolean=False).p_value == pytest.approx(0.25)
