"""The figures and sentences that all reports share."""

import math
from collections.abc import Iterator
from decimal import Decimal

from agentc_commands.evals.reports.summary import ScoreSummary, Summary, VariantSummary
from agentc_commands.evals.results import Requirement, Score
from agentc_commands.evals.statistics import Comparison

MODEL_LABELLED = "model-labelled"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def times(count: int) -> str:
    return "once" if count == 1 else f"{count:,} times"


def number(value: float) -> str:
    """With at least three significant digits, and no exponent."""
    if value == 0 or not math.isfinite(value):
        return f"{value:g}"
    places = min(12, max(0, 2 - math.floor(math.log10(abs(value)))))
    text = f"{value:,.{places}f}"
    return text.rstrip("0").removesuffix(".") if places else text


def figure(score: Score, value: float | None) -> str:
    if value is None:
        return "no value"
    if score.kind == "number":
        return number(value)
    # One miss in 10,000 is not 100%.
    return f"{value:.0%}" if value in (0, 1) else f"{min(max(value, 0.001), 0.999):.1%}"


def interval(found: ScoreSummary) -> str:
    low, high = found.estimate.low, found.estimate.high
    return "" if low is None else f"{figure(found.score, low)} to {figure(found.score, high)}"


def money(cost: Decimal | None) -> str:
    if cost is None:
        return "unknown"
    places = 2 if cost >= 1 or not cost else 2 - cost.adjusted()
    whole, fraction = f"{cost:,.{places}f}".split(".")
    return f"${whole}.{fraction.rstrip('0'):0<2}"


def duration(seconds: float) -> str:
    return f"{seconds:,.1f} s" if seconds >= 1 else f"{number(seconds * 1000)} ms"


def score_name(score: Score) -> str:
    return f"{score.name} ({MODEL_LABELLED})" if score.judge else score.name


def title(summary: Summary) -> str:
    return f"{summary.result.agent}: {summary.result.name}"


def extent(summary: Summary) -> str:
    result = summary.result
    rows = counted(result.variants[0].rows, "row") + (f" of {result.rows_file}" if result.rows_file else "")
    return rows + (f", each run {result.repeat} times" if result.repeat > 1 else "")


def verdict(summary: Summary) -> str:
    met = [requirement.is_met for variant in summary.result.variants for requirement in variant.requirements]
    if not met:
        return "Measured. The eval requires nothing, so it cannot fail."
    if all(met):
        return "Passed. Every requirement is met."
    if len(met) == 1:
        return "Failed. The requirement is not met."
    return f"Failed. {met.count(False)} of {len(met)} requirements {'is' if met.count(False) == 1 else 'are'} not met."


def requirement(name: str, required: Requirement) -> str:
    found = f" ({required.found})" if required.found else ""
    return f"{name} {'meets' if required.is_met else 'does not meet'} {required.source}{found}."


def errors(each: VariantSummary) -> str:
    return f"{each.variant.name} had an error in {each.variant.errors:,} of {counted(each.runs, 'run')}."


def difference(score: Score, gap: float) -> str:
    size = abs(gap)
    amount = f"{number(size * 100)} point{'s' * (size != 0.01)}" if score.kind == "boolean" else number(size)
    return f"{amount} {'higher' if gap > 0 else 'lower'}"


def chance(comparison: Comparison) -> str:
    assert comparison.p_value is not None
    p = "p < 0.001" if comparison.p_value < 0.001 else f"p = {comparison.p_value:.3f}"
    return f"{'could be' if comparison.could_be_chance else 'is unlikely to be'} chance ({p})"


def compared(summary: Summary, each: VariantSummary, found: ScoreSummary) -> str:
    assert found.comparison
    name, first, score = each.variant.name, summary.variants[0].variant.name, score_name(found.score)
    if found.comparison.difference is None:
        return f"On {score}, {name} and {first} have no row in common with a value."
    if not found.comparison.difference:
        return f"On {score}, {name} and {first} score the same on these rows."
    gap = difference(found.score, found.comparison.difference)
    return f"On {score}, {name} is {gap} than {first}. That {chance(found.comparison)}."


def comparisons(summary: Summary) -> Iterator[str]:
    if ref := summary.result.absent_at:
        yield f"There was no agent '{summary.result.agent}' at '{ref}', so it is not compared with that revision."
    first = summary.variants[0].variant
    for each in summary.variants[1:]:
        yield from (compared(summary, each, found) for found in each.scores)
        own = each.variant
        if first.cost and own.cost:
            ratio = float(own.cost / first.cost)
            much = (
                f"{number(round(ratio, 1))} times as much as" if ratio >= 1.5 else f"{number(ratio * 100)}% as much as"
            )
            yield f"{own.name} costs {'the same as' if ratio == 1 else much} {first.name}."


def empty_labels(found: ScoreSummary) -> Iterator[str]:
    if found.unlabelled:
        yield f"leaves out {counted(found.unlabelled, 'row')} with an empty label"
    if found.expecting_none:
        yield f"counts {counted(found.expecting_none, 'row')} with an empty label, which it takes to mean none"


def judges(summary: Summary) -> Iterator[str]:
    for score in summary.result.scores:
        if score.judge:
            yield f"{score.name} is {MODEL_LABELLED}: {score.judge} judged it, and a judge can be wrong."
