"""Whether a quote stands in a text."""

import re
import unicodedata

from agentc_runtime._tools.search.terms import caseless

_MARKS = re.compile("''|[\"`‘’‚‛“”„‟«»‹›「」『』〝〞ʼ]")
_INVISIBLE = re.compile("[\xad\u200b-\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
_HYPHEN_AT_LINE_END = re.compile(r"(?<=[^\W\d])- *\n\s*(?=[^\W\d])")
_INSIDE_NUMBER = re.compile(r"(?<=\d)[.,:'\u2044\u066b\u066c]\d|(?<=\d[.,:'\u2044\u066b\u066c])\d|(?<=\s[-\u2212])\d")
_MAYBE_HYPHEN = "\xad"


def stands_in(quote: str, text: str) -> bool:
    """Apart from case, white space and the style of quotation marks. It may not start or end inside a word."""
    wanted = "".join(_plain(quote).split()).strip("'")
    text = " ".join(_HYPHEN_AT_LINE_END.sub(_MAYBE_HYPHEN, _plain(text)).split())
    if not any(map(str.isalnum, wanted)) or _letters(wanted) not in _letters(text):
        return False
    characters = (f"[-{_MAYBE_HYPHEN}]" if each == "-" else re.escape(each) for each in wanted)
    pattern, start = re.compile(f"[ {_MAYBE_HYPHEN}]?".join(characters)), 0
    while found := pattern.search(text, start):
        if not _splits_word(text, found.start()) and not _splits_word(text, found.end()):
            return True
        start = found.start() + 1
    return False


def _plain(text: str) -> str:
    return _MARKS.sub("'", _INVISIBLE.sub("", caseless(text))).replace("\u2010", "-")


def _letters(text: str) -> str:
    return text.replace(" ", "").replace("-", "").replace(_MAYBE_HYPHEN, "")


def _splits_word(text: str, at: int) -> bool:
    """So `5 days` is not in `25 days` or `2.5 days`. Only scripts with capitals are sure to space their words."""
    if _INSIDE_NUMBER.match(text, at):
        return True
    kinds = {unicodedata.category(each) for each in text[at - 1 : at + 1]} if 0 < at < len(text) else set()
    return kinds in ({"Ll"}, {"Nd"})
