"""The edit that a diagnostic's help suggests."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from agentc_compiler.analysis import spelling
from agentc_compiler.analysis.places import place_of
from agentc_compiler.diagnostics import Diagnostic
from agentc_compiler.diagnostics.source import Span
from agentc_compiler.diagnostics.wording import Replacement
from agentc_compiler.syntax.nodes import Scalar


@dataclass(frozen=True)
class Fix:
    title: str
    span: Span
    text: str
    """What takes the span's place."""


def fixes(diagnostic: Diagnostic, definition_at: Callable[[Span], Span | None]) -> list[Fix]:
    if not isinstance(help := diagnostic.help, Replacement) or not help.written:
        return []
    for within in _regions(help.within or diagnostic.span, definition_at):
        if span := _last(help.written, within):
            return [Fix(f"Change '{help.written}' to '{help.meant}'", span, _spelled(help.meant, span))]
    return []


def _regions(span: Span, definition_at: Callable[[Span], Span | None]) -> Iterator[Span]:
    yield span
    # A mistake in an allowed value shows where its field is used.
    if (definition := definition_at(span)) and (place := place_of(definition)):
        yield place.node.span


def _last(word: str, within: Span) -> Span | None:
    """SQL folds the case of its names, and a text may be folded over several lines."""
    start = "" if word.startswith(".") else r"(?<!\w)"  # A field's dot comes right after its owner.
    pattern = start + r"\s+".join(map(re.escape, word.split())) + r"(?!\w)"
    for flags in (re.NOFLAG, re.IGNORECASE):
        if found := [*re.compile(pattern, flags).finditer(within.file.text, within.start, within.end)]:
            return within.file.span(*found[-1].span())
    return None


def _spelled(text: str, span: Span) -> str:
    """So that YAML reads this very text there."""
    place = place_of(span)
    written = (each for each in (place.name, place.node) if isinstance(each, Scalar)) if place else ()
    scalar = next((each for each in written if each.span.holds(span)), None)
    if span.file.path.lower().endswith(".json"):
        return spelling.within("double", text)
    if scalar and scalar.span == span:
        return spelling.whole(text)
    return spelling.within(scalar.style, text) if scalar else text
