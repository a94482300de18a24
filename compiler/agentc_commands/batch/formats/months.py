"""The names of the months, in the languages that a date may be written in."""

import unicodedata
from functools import cache

_NAMES = "january february march april may june july august september october november december"
_ENGLISH = {name[:end]: number for number, name in enumerate(_NAMES.split(), 1) for end in (3, 4, None)}
_LANGUAGES = "bg ca cs da de de_AT el es et fi fr hr hu id it lt lv nb nl pl pt ro ru sk sl sv tr uk"


def month_named(name: str) -> int | None:
    """None too for a name that is one month here and another there, as `listopad` is in Polish and Croatian."""
    if english := _ENGLISH.get(name.lower()):
        return english
    months = _other_languages().get(_plain(name), set())
    return min(months) if len(months) == 1 else None


@cache
def _other_languages() -> dict[str, set[int]]:
    from babel.dates import get_month_names  # Only a name that is not English is worth the time that this takes.

    months: dict[str, set[int]] = {}
    for language in _LANGUAGES.split():
        for width in ("wide", "abbreviated"):
            for context in ("format", "stand-alone"):
                for number, name in get_month_names(width, context, language).items():
                    months.setdefault(_plain(name), set()).add(number)
    return months


def _plain(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold().removesuffix(".")
