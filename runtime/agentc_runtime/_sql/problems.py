"""The wording of problems that several parts find."""

from collections.abc import Iterable
from difflib import get_close_matches

from agentc_runtime._sql.model import Guess, Place, Problem

_MOST_LISTED = 12


def closest(word: str, candidates: Iterable[str]) -> str | None:
    by_folded = {candidate.casefold(): candidate for candidate in candidates}
    matches = get_close_matches(word.casefold()[:100], by_folded, n=1, cutoff=0.6)
    return by_folded[matches[0]] if matches else None


def suggestion(word: str, candidates: Iterable[str], otherwise: str) -> str:
    known = [*dict.fromkeys(candidates)]
    if match := closest(word, known):
        if match != word and match.casefold() == word.casefold() and match != match.lower():
            return f'write "{match}" in double quotes, which keep its capitals'
        guess = Guess(f"did you mean '{match}'?")
        guess.replacement = word, match
        return guess
    listed = ", ".join(f"'{name}'" for name in known[:_MOST_LISTED])
    return f"use one of {listed}{' and so on' * (len(known) > _MOST_LISTED)}" if known else otherwise


def syntax_error(database: str, text: str, place: Place) -> Problem:
    word = text[place.start : place.end]
    if not word:
        end = len(text.rstrip())
        place = place._replace(start=max(end - 1, 0), end=end)
        return Problem("syntax", place, "the SQL ends too soon", "finish the statement, and close each bracket")
    help = "look just before it for a missing or extra comma or bracket, or a misspelt word"
    return Problem("syntax", place, f"{database} does not expect '{word[:40]}' here", help)


def open_quote(place: Place) -> Problem:
    return Problem("syntax", place, "this quote or comment is never closed", "close it; inside text, write ' twice")


def no_statement() -> Problem:
    return Problem("statement", Place(0, 0), "the query is empty", "write a statement such as SELECT")


def second_statement(place: Place) -> Problem:
    return Problem("statement", place, "a second statement starts here", "keep to one statement in a query")


def other_statement(text: str, place: Place) -> Problem:
    message = f"{text[place.start : place.end].upper()} cannot be used here, since a query only reads or changes rows"
    return Problem("statement", place, message, "write SELECT, INSERT, UPDATE or DELETE")


def every_row(verb: str, place: Place) -> Problem:
    message = f"this {verb.upper()} has no WHERE, so it would {verb} every row"
    return Problem("every-row", place, message, "add WHERE with a condition; if every row is meant, write WHERE true")


def too_deep() -> Problem:
    return Problem("refused", Place(0, 1), "the query is nested too deeply", "split it up, with WITH or with views")
