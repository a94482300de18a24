"""The terms that a text is found by, in any language.

Words find exact matches. Their pieces (character n-grams) find other forms of a word and the parts of compounds, which
is what a stemmer would do for one language. A script without spaces has longer and shorter pieces in place of the two.
"""

import re
import unicodedata
from functools import lru_cache

_SYLLABIC = "\u3005\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff"  # Chinese, Japanese and Korean.
_UNSPACED = "\u0e00-\u109f\u1780-\u17ff"  # Thai, Lao, Tibetan, Burmese and Khmer.
_RUN = re.compile(f"([{_SYLLABIC}]+)|([{_UNSPACED}]+)|([^{_SYLLABIC}{_UNSPACED}]+)")
_SHORT_UNSPACED = re.compile(f"[{_UNSPACED}]{{2}}")
_ACCENTS = re.compile("[\u0300-\u036f\u0653-\u0655]")
_OPTIONAL_MARKS = re.compile("[\u0591-\u05c7\u0640\u064b-\u0652\u0670]")  # Of Hebrew and Arabic.
_BROKEN_WORD = re.compile(r"\b(\w+)-\n(\w+)")
_PIECE = 4
_LONGEST_WORD = 40


def caseless(text: str) -> str:
    """Without case, ligatures and width. Turkish has two letters i, whose capitals differ from those elsewhere."""
    return unicodedata.normalize("NFKC", text).casefold().replace("i\u0307", "i").replace("ı", "i")


def terms_of(text: str) -> tuple[str, str]:
    """Its words and its pieces, each joined by spaces."""
    if "-\n" in text:
        text += "".join(f" {found[1]}{found[2]}" for found in _BROKEN_WORD.finditer(text))
    found = [(_short_terms if len(chunk) <= _LONGEST_WORD else _terms)(chunk) for chunk in text.split()]
    return " ".join([words for words, _ in found]), " ".join([pieces for _, pieces in found])


def is_part_of_pieces(term: str) -> bool:
    """A word of two letters in a script without spaces, such as the Thai for "car", is shorter than a text's pieces."""
    return _SHORT_UNSPACED.fullmatch(term) is not None


def _terms(chunk: str) -> tuple[str, str]:
    words: list[str] = []
    pieces: list[str] = []
    for token in "".join(map(_kept, caseless(chunk))).split():
        for syllabic, unspaced, word in _RUN.findall(token):
            if syllabic:
                words += _ngrams(syllabic, 2)
                pieces += syllabic
            elif unspaced:
                words += _ngrams(unspaced, 4)
                pieces += _ngrams(unspaced, 3)
            else:
                words.append(word[:_LONGEST_WORD])
                bare = _ACCENTS.sub("", unicodedata.normalize("NFD", word)).replace("đ", "d")
                pieces += _ngrams(f"_{bare[:_LONGEST_WORD]}_", _PIECE)
    return " ".join(words), " ".join(pieces)


_short_terms = lru_cache(2**16)(_terms)


@lru_cache(2**14)
def _kept(character: str) -> str:
    """Marks count as letters, since the vowels of Indian scripts are marks."""
    category = unicodedata.category(character)
    if category == "Cf" or (category != "Pd" and _OPTIONAL_MARKS.match(character)):
        return ""
    if category == "Nd":
        return str(unicodedata.digit(character))
    return character if category[0] in "LMN" else " "


def _ngrams(text: str, length: int) -> list[str]:
    return [text[start : start + length] for start in range(max(len(text) - length + 1, 1))]
