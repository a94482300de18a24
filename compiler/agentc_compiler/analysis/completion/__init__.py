"""What can be written at a cursor, in a file that may be half typed.

A word is put in where the cursor is. The declarations say which keys can stand there, and for all else the file is
checked once more, with the stages telling what they know when they meet that word.
"""

import re
from collections.abc import Iterable
from dataclasses import replace

from agentc_compiler.analysis.checks import Checks
from agentc_compiler.analysis.completion import surroundings
from agentc_compiler.analysis.completion.cursor import Cursor
from agentc_compiler.analysis.completion.expressions import Hearing, in_tag
from agentc_compiler.analysis.completion.item import Completion, Offer
from agentc_compiler.analysis.completion.spec import SpecOffers
from agentc_compiler.analysis.completion.surroundings import ColumnsOf
from agentc_compiler.analysis.completion.tags import OpenTag
from agentc_compiler.analysis.completion.trial import Trial
from agentc_compiler.analysis.keys import top_of
from agentc_compiler.analysis.places import offset_of
from agentc_compiler.diagnostics import Mistake
from agentc_compiler.diagnostics.source import SourceFile
from agentc_compiler.project.files import Files
from agentc_compiler.project.tree import is_yaml
from agentc_compiler.spec.module import SharedSpec
from agentc_compiler.spec.reading.sections import declared_keys
from agentc_compiler.syntax.cursor import CURSOR
from agentc_compiler.syntax.nodes import Mapping, Node
from agentc_compiler.syntax.sketch import sketch

__all__ = ["ColumnsOf", "Completion", "complete"]

_LACKS_SPACE = re.compile(r" *(- +)*(-|[\w-]+:)")
"""A line that has only its key or its dash so far."""


def complete(checks: Checks, path: str, line: int, column: int, columns_of: ColumnsOf) -> list[Completion]:
    try:
        file = Files(checks.project.tree).read(path)
        whole, at = file.line_span(line), offset_of(file, line, column)
        # Should the author have written the word too, it is changed into one of the same length.
        before, after = (part.replace(CURSOR, CURSOR.upper()) for part in (file.text[:at], file.text[at:]))
        if is_yaml(path):
            space = " " * bool(_LACKS_SPACE.fullmatch(file.text, whole.start, whole.end) and at == whole.end)
            found = _in_yaml(checks, Trial(checks, path, before + space + CURSOR + after), columns_of)
            offers = [_after(space, offer) for offer in found]
        else:
            offers = [*_in_template(checks, Trial(checks, path, before + CURSOR + after))]
    except Mistake:  # The file cannot be read, or is past a limit.
        return []
    return _completions(offers, file, at)


def _after(space: str, offer: Offer) -> Offer:
    return offer if offer.written.startswith("\n") else replace(offer, snippet=space + offer.written)


def _in_yaml(checks: Checks, trial: Trial, columns_of: ColumnsOf) -> Iterable[Offer]:
    path, root = trial.file.path, sketch(trial.file)
    is_spec = checks.project.is_agent(path)
    if not (
        is_spec or checks.is_module(path) or (path.startswith(f"{checks.project.specs}/") and _may_be_shared(root))
    ):
        return []
    if (cursor := Cursor.within(top_of(root, shared=not is_spec))) is None:
        return []
    offers = SpecOffers(cursor, trial, checks.project, columns_of).all()
    return (replace(offer, typed=len(cursor.before)) if offer.typed is None else offer for offer in offers)


def _may_be_shared(root: Node) -> bool:
    """For a file that nothing imports yet. It could also be an OpenAPI document, or a recording."""
    names = root.keys if isinstance(root, Mapping) else {}
    return all(name in declared_keys(SharedSpec) or name.startswith("x-") or CURSOR in name for name in names)


def _in_template(checks: Checks, trial: Trial) -> Iterable[Offer]:
    file = trial.file
    if (tag := OpenTag.at_end_of(file.text.partition(CURSOR)[0])) is None:
        return []

    def checked() -> list[Offer]:
        for user in checks.users(file.path):
            trial.of_template(tag.ended(), user, hearing := Hearing(tag, set()))
            if hearing.offers:
                return hearing.offers
        return []

    return in_tag(tag, checked, lambda typed: surroundings.files(checks.project, typed, file.span()))


def _completions(offers: list[Offer], file: SourceFile, at: int) -> list[Completion]:
    """Of those that would read the same in a list, the first."""
    found: dict[tuple[str, bool], Completion] = {}
    for offer in offers:
        start = at - (offer.typed or 0)
        if start >= at - file.span(at).column + 1:
            found.setdefault((offer.label, offer.kind == "key"), offer.at(file.span(start, at)))
    return [*found.values()]
