"""What the editor offers and explains at a place, which is given by the text before it."""

import re

from agentc_commands.playground.positions import extent, line_and_column
from agentc_compiler.analysis import Analysis
from agentc_compiler.analysis.completion import Completion


def completions(analysis: Analysis, path: str, before: str) -> list[dict[str, object]]:
    """Those that fit what is typed already, the closest first and otherwise in the compiler's order."""
    offered = analysis.complete(path, *line_and_column(before))
    ranks = [(_rank(each.label, before[each.span.start :]), index) for index, each in enumerate(offered)]
    return [_record(offered[index]) for _, index in sorted(each for each in ranks if each[0] is not None)]


def hover(analysis: Analysis, path: str, before: str) -> dict[str, object] | None:
    found = analysis.hover(path, *line_and_column(before))
    return {**extent(found.span), "title": found.title, "description": found.description} if found else None


def _rank(label: str, typed: str) -> int | None:
    label, typed = label.casefold(), typed.lstrip("\"'").casefold()
    if label.startswith(typed):
        return 0 if label == typed else 1
    return 2 if re.search(rf"[\W_]{re.escape(typed)}", label) else None  # The start of a later word.


def _record(offer: Completion) -> dict[str, object]:
    return {
        **extent(offer.span),
        "label": offer.label,
        "detail": offer.detail,
        "documentation": offer.documentation,
        "text": offer.text,
        "snippet": offer.snippet,
        "reopen": offer.reopen,
    }
