"""An eval's result for a program to read."""

from collections.abc import Sequence
from dataclasses import asdict
from decimal import Decimal

from agentc_commands.evals.reports import wording
from agentc_commands.evals.reports.summary import ScoreSummary, Summary, VariantSummary


def as_json(summaries: Sequence[Summary]) -> list[dict[str, object]]:
    return [
        {
            "agent": summary.result.agent,
            "eval": summary.result.name,
            "passed": summary.result.passed,
            "repeat": summary.result.repeat,
            "variants": [_variant(summary, each) for each in summary.variants],
            **({"absent_at": summary.result.absent_at} if summary.result.absent_at else {}),
        }
        for summary in summaries
    ]


def _variant(summary: Summary, each: VariantSummary) -> dict[str, object]:
    variant = each.variant
    return {
        "name": variant.name,
        "rows": variant.rows,
        "errors": variant.errors,
        "cost": _cost(variant.cost),
        "judge_cost": _cost(variant.judge_cost),
        "seconds": asdict(each.latency) if each.latency else None,
        "scores": {found.score.name: _score(summary, each, found) for found in each.scores},
        "require": [{"condition": required.source, "met": required.is_met} for required in variant.requirements],
    }


def _score(summary: Summary, each: VariantSummary, found: ScoreSummary) -> dict[str, object]:
    record: dict[str, object] = {"mean": found.estimate.mean, "low": found.estimate.low, "high": found.estimate.high}
    counts = {"unlabelled": found.unlabelled, "expecting_none": found.expecting_none}
    record |= {name: count for name, count in counts.items() if count}
    if comparison := found.comparison:
        record |= {
            "difference": comparison.difference,
            "p_value": comparison.p_value,
            "could_be_chance": comparison.could_be_chance,
            "comparison": wording.compared(summary, each, found),
        }
    if found.score.judge:
        record |= {"labels": wording.MODEL_LABELLED, "judge": found.score.judge}
    return record


def _cost(cost: Decimal | None) -> str | None:
    return None if cost is None else f"{cost.normalize():f}"
