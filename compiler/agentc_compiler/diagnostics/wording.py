"""Phrases that many diagnostics share."""

from collections.abc import Iterable
from difflib import get_close_matches
from heapq import nsmallest

_MOST_LISTED = 12
_MOST_COMPARED = 50
_LONGEST_COMPARED = 100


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


def suggestion(word: str, candidates: Iterable[str], otherwise: str = "remove it") -> str:
    """The one likely candidate, or else all of them."""
    known = list(candidates)
    if match := closest(word, known):
        return f"did you mean '{match}'?"
    return f"use {listing(known)}" if known else otherwise
