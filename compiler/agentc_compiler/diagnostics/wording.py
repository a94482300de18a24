"""Phrases that many diagnostics share."""

from collections.abc import Iterable
from difflib import get_close_matches

_MOST_LISTED = 12
_LONGEST_COMPARED = 100


def closest(word: str, candidates: Iterable[str]) -> str | None:
    """The candidate that `word` is probably a slip for."""
    by_folded = {candidate.casefold(): candidate for candidate in candidates}
    matches = get_close_matches(word.casefold()[:_LONGEST_COMPARED], by_folded, n=1, cutoff=0.7)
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
