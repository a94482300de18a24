"""A document as blocks of text, and those joined or cut into passages."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_LONGEST = 1_600
_LONGEST_HEADING = 200
_BREAKS = [re.compile(each) for each in (r"[.!?।؟]\s+|[。！？]", r"\n", r"\s")]


class Unreadable(Exception):
    """Its message follows a file's name."""


class Block(NamedTuple):
    text: str
    level: int = 0
    """Above 0 for a heading."""
    page: int | None = None


class Passage(NamedTuple):
    headings: list[str]
    """Those that it stands under, the nearest last."""
    page: int | None
    text: str


class Document(NamedTuple):
    passages: list[Passage]
    wordings: list[str]
    """Its whole text, in each form that may be quoted."""


def passages_of(blocks: Iterable[Block]) -> list[Passage]:
    """A passage stays within one section and one page."""
    passages: list[Passage] = []
    trail: dict[int, str] = {}
    may_join, bare_heading = False, ""

    def add(text: str, page: int | None = None) -> None:
        passages.append(Passage([heading[:_LONGEST_HEADING] for heading in trail.values()], page, text))

    for text, level, page in blocks:
        if not (text := text.strip()):
            continue
        if level and len(text) <= _LONGEST:
            if bare_heading and (level <= max(trail) or len(bare_heading) > _LONGEST_HEADING):
                add(bare_heading)
            trail = {above: heading for above, heading in trail.items() if above < level} | {level: text}
            may_join, bare_heading = False, text
            continue
        if len(bare_heading) > _LONGEST_HEADING:
            add(bare_heading)
        for piece in _pieces(text):
            if may_join and (last := passages[-1]).page == page and len(last.text) + len(piece) < _LONGEST:
                passages[-1] = last._replace(text=f"{last.text}\n\n{piece}")
            else:
                add(piece, page)
            may_join, bare_heading = True, ""
    if bare_heading:
        add(bare_heading)
    return passages


def _pieces(text: str) -> Iterator[str]:
    """Of about equal length, cut after a sentence where there is one."""
    start = 0
    while (left := len(text) - start) > _LONGEST:
        aim = left // (left // _LONGEST + 1)
        window = start + aim * 2 // 3, start + min(aim * 4 // 3, _LONGEST)
        ends = next(filter(None, ([found.end() for found in each.finditer(text, *window)] for each in _BREAKS)), [])
        end = min((abs(end - start - aim), end) for end in ends or [start + aim])[1]
        if piece := text[start:end].strip():
            yield piece
        start = end
    yield text[start:].strip()
