"""Phrases that many diagnostics share."""

from collections.abc import Iterable
from difflib import get_close_matches
from heapq import nsmallest
from typing import Self

from agentc_compiler.diagnostics.source import Span

_MOST_LISTED = 12
_MOST_COMPARED = 50
_LONGEST_COMPARED = 100


class Replacement(str):
    """A help that an editor can carry out, by writing `meant` in place of `written`."""

    written: str
    meant: str
    within: Span | None
    """Where the written word is, if not in the diagnostic's own span."""

    @classmethod
    def of(cls, help: str, written: str, meant: str, within: Span | None = None) -> Self:
        made = cls(help)
        made.written, made.meant, made.within = written, meant, within
        return made


def did_you_mean(written: str, meant: str, within: Span | None = None) -> str:
    return Replacement.of(f"did you mean '{meant}'?", written, meant, within)


def write_instead(written: str, meant: str) -> str:
    return Replacement.of(f"write '{meant}'", written, meant)


def reworded(help: str, before: str = "", after: str = "") -> str:
    """With more words around it. A replacement stays one."""
    whole = f"{before}{help}{after}"
    return Replacement.of(whole, help.written, help.meant, help.within) if isinstance(help, Replacement) else whole


def closest(word: str, candidates: Iterable[str]) -> str | None:
    """The candidate that `word` is probably a slip for."""
    by_folded = {candidate.casefold(): candidate for candidate in candidates}
    folded = word.casefold()[:_LONGEST_COMPARED]
    letters = set(folded)
    # A close comparison is slow, so among very many candidates only those with the most alike letters get one.
    likely = nsmallest(_MOST_COMPARED, by_folded, key=lambda candidate: len(letters.symmetric_difference(candidate)))
    matches = get_close_matches(folded, likely, n=1, cutoff=0.7)
    return by_folded[matches[0]] if matches else None


def listing(words: Iterable[str], conjunction: str = "or") -> str:
    """`'a', 'b' or 'c'`"""
    quoted = [f"'{word}'" for word in words]
    if len(quoted) > _MOST_LISTED:
        quoted[_MOST_LISTED - 1 :] = [f"{len(quoted) - _MOST_LISTED + 1} others"]
    return f"{', '.join(quoted[:-1])} {conjunction} {quoted[-1]}" if len(quoted) > 1 else "".join(quoted)


def suggestion(word: str, candidates: Iterable[str], otherwise: str = "remove it", within: Span | None = None) -> str:
    """The one likely candidate, or else all of them."""
    known = list(candidates)
    if match := closest(word, known):
        return did_you_mean(word, match, within)
    return f"use {listing(known)}" if known else otherwise
