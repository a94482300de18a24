"""An eval's result as plain text."""

from collections.abc import Iterator

from agentc_commands.evals.reports import wording
from agentc_commands.evals.reports.summary import Summary, VariantSummary
from agentc_compiler.diagnostics.escapes import visible

_MOST_ERRORS = 3
_LONGEST_QUOTE = 200


def as_text(summary: Summary) -> str:
    # GitHub Actions takes "##[" for a command anywhere in a line, and "::" at its start, where no row's text stands.
    return "".join(visible(line).replace("##[", "##\\[") + "\n" for line in _lines(summary))


def _lines(summary: Summary) -> Iterator[str]:
    yield f"{wording.title(summary)} ({wording.extent(summary)})"
    for at, each in enumerate(summary.variants):
        yield ""
        yield f"  {each.variant.name}"
        facts = list(_facts(each))
        width = max(len(name) for name, _ in facts)
        yield from (f"    {name:<{width}}  {text}" for name, text in facts)
        failed = [(row.line, row.runs[at].error) for row in summary.examples.failed.shown if row.runs[at].error]
        yield from (f"      line {line}: {_quote(error)}" for line, error in failed[:_MOST_ERRORS])
    yield ""
    yield from (f"  {sentence}" for sentence in (*wording.comparisons(summary), *wording.judges(summary)))
    for variant in summary.result.variants:
        yield from (f"  {wording.requirement(variant.name, required)}" for required in variant.requirements)
    yield wording.verdict(summary)


def _facts(each: VariantSummary) -> Iterator[tuple[str, str]]:
    for found in each.scores:
        interval = wording.interval(found)
        mean = wording.figure(found.score, found.estimate.mean)
        yield wording.score_name(found.score), f"{mean} (95% interval: {interval})" if interval else mean
        yield from (("", words) for words in wording.empty_labels(found))
        for expected, predicted, count in found.confusion.mistakes[:1] if found.confusion else ():
            yield "", f"most often took {_quote(expected)} for {_quote(predicted)} ({wording.times(count)})"
    variant = each.variant
    judging = "" if variant.judge_cost == 0 else f" (judges: {wording.money(variant.judge_cost)})"
    yield "cost", wording.money(variant.cost) + judging
    if each.latency:
        median, p95 = wording.duration(each.latency.median), wording.duration(each.latency.p95)
        yield "latency", f"half within {median}, 95% within {p95}"
    yield "errors", f"{variant.errors:,}"


def _quote(text: str) -> str:
    return text[:_LONGEST_QUOTE] + "..." * (len(text) > _LONGEST_QUOTE)
