"""The HTML report: one file, with no script and nothing to fetch."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from jinja2 import Environment, PackageLoader, StrictUndefined

from agentc_commands.evals.reports import wording
from agentc_commands.evals.reports.summary import Summary
from agentc_compiler.diagnostics.escapes import with_escapes

# What a file cannot hold, and what would hide or reorder the text around it.
_UNSEEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


@dataclass(frozen=True)
class _Axis:
    low: float
    high: float

    def place(self, value: float) -> str:
        return f"{(value - self.low) / (self.high - self.low or 1):.2%}"


def as_html(summaries: Sequence[Summary]) -> str:
    environment = Environment(
        loader=PackageLoader(__package__, ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(say=wording, axis_of=_axis_of)
    return with_escapes(_UNSEEN, environment.get_template("page.html.jinja").render(summaries=summaries))


def _axis_of(summary: Summary, score: int) -> _Axis:
    """All variants share it. It holds zero, so that a small difference looks small."""
    if summary.result.scores[score].kind == "boolean":
        return _Axis(0, 1)
    estimates = [each.scores[score].estimate for each in summary.variants]
    values = [0, *(value for each in estimates for value in (each.mean, each.low, each.high) if value is not None)]
    return _Axis(min(values), max(values))
