"""What can come next in an expression or in a template's tag."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from agentc_compiler.analysis.completion import vocabulary
from agentc_compiler.analysis.completion.item import Offer, respelled
from agentc_compiler.analysis.completion.sights import offers_at
from agentc_compiler.analysis.completion.tags import OpenTag
from agentc_compiler.analysis.completion.trial import deaf_to_itself
from agentc_compiler.diagnostics import Report
from agentc_compiler.expressions import compile_expression, compile_template
from agentc_compiler.expressions.cursor import Around, Visit
from agentc_compiler.syntax.cursor import FileAtCursor
from agentc_compiler.syntax.nodes import Scalar

_WITHIN = {"if": ("endif", "else", "elif"), "for": ("endfor", "else"), "if else": ("endif",), "for else": ("endfor",)}


class Hearing:
    """Listens to a check. A `repeat` is checked until its types settle, so what is heard last counts."""

    def __init__(self, tag: OpenTag, starts: set[int]) -> None:
        """`starts` has those of the nodes around the cursor. Without any, nothing stands in for the check."""
        self._tag, self._starts = tag, starts
        self._heard: dict[str, list[Offer]] = {}
        self._in_its_place: dict[int, list[Offer]] = {-1: []}

    @property
    def offers(self) -> list[Offer]:
        offers = [offer for _, each in sorted(self._heard.items()) for offer in each]
        return offers if self._heard else self._in_its_place[max(self._in_its_place)]

    def __call__(self, finding: object) -> None:
        if isinstance(finding, Visit) and (found := offers_at(finding, self._tag)):
            self._heard[found[0]] = found[1]
        elif isinstance(finding, Around) and finding.start in self._starts:
            self._in_its_place[finding.start] = self._check_alone(finding)

    def _check_alone(self, around: Around) -> list[Offer]:
        inner = Hearing(self._tag, set())
        text = Scalar.whole_file(FileAtCursor("", self._tag.ended(), deaf_to_itself(inner)))
        (compile_template if self._tag.opener else compile_expression)(text, around.scope, Report())
        return inner.offers


def in_tag(tag: OpenTag, checked: Callable[[], list[Offer]], files: Callable[[str], Iterator[Offer]]) -> list[Offer]:
    """`checked` asks the checker, and `files` lists those that a path may go on to."""
    words = tag.tokens if tag.opener == "{%" else None
    if words == ["include"] and tag.open_quote:
        offers = [*files(tag.typed)]
    elif words == [] and not tag.open_quote:
        offers = [*_tags(tag)]
    elif words and words[0] in ("for", "set") and len(words) < 3:
        offers = [Offer("in", "keyword", snippet="in ", reopen=True)] * (words[0] == "for" and len(words) == 2)
    elif words and words[0] not in ("if", "elif", "for", "set"):
        offers = []
    elif tag.follows_value:
        offers = [Offer(sign, "keyword", "", about, f"{sign} ", True) for sign, about in vocabulary.OPERATORS.items()]
    else:
        offers = checked()
    if tag.open_quote:
        offers = [replace(offer, snippet=respelled(offer.written, tag.in_quotes)) for offer in offers]
    return [offer if offer.typed is not None else replace(offer, typed=len(tag.typed)) for offer in offers]


def _tags(tag: OpenTag) -> Iterator[Offer]:
    closing = _WITHIN.get(["", *tag.open_blocks][-1], ())
    inner = {name for names in _WITHIN.values() for name in names}
    for name in [*closing, *(name for name in vocabulary.TAGS if name not in inner)]:
        about, (form,) = vocabulary.TAGS[name]
        yield Offer(name, "keyword", "", about, name + form, reopen=name not in ("for", "set") and bool(form))
