"""Values as Python source. All text from a spec reaches generated code through here."""

import math
import re
from collections.abc import Iterable, Mapping
from textwrap import dedent

LONG_TEXT = 88
"""The length beyond which text is easier to read line by line."""
INVISIBLE = re.compile(
    r"[\x00-\x1f\x7f-\xa0\xad\u061c\u1680\u180e\u2000-\u200f\u2028-\u202f\u205f-\u206f\u3000\ud800-\uf8ff"
    r"\ufdd0-\ufdef\ufeff\ufff0-\ufffb\ufffe\uffff\U000e0000-\U0010ffff]"
)
"""Controls, odd spaces, direction marks and private characters. `str.isprintable` varies with Python's version."""


def string_literal(text: str) -> str:
    """On one line. Characters that cannot be seen are escaped."""
    quote = "'" if '"' in text and "'" not in text else '"'
    return quote + _escaped(text).replace(quote, f"\\{quote}") + quote


def docstring(text: str) -> str:
    """Unindented, and as ruff would write it; `indent` may be applied to it."""
    first, _, rest = "\n".join(_escaped(line.rstrip()) for line in text.strip().split("\n")).partition("\n")
    body = f"{first}\n{dedent(rest)}\n" if rest else first
    return '"""' + re.sub(r'\A"|"(?="|\Z)', r'\\"', body) + '"""'


def literal(value: object) -> str:
    """A JSON value. A long text has a piece for each of its lines."""
    if isinstance(value, str):
        lines = re.findall(r".*\n|.+", value)
        if len(lines) > 1 and len(value) > LONG_TEXT:
            return f"({' '.join(map(string_literal, lines))})"
        return string_literal(value)
    if isinstance(value, Mapping):
        return bracketed("{", (f"{string_literal(key)}: {literal(item)}" for key, item in value.items()), "}")
    if isinstance(value, list | tuple):
        return bracketed("[", map(literal, value), "]")
    if isinstance(value, float) and not math.isfinite(value):
        return f'float("{value}")'
    if value is None or isinstance(value, int | float):
        return repr(value)
    raise TypeError(f"{value!r} is not a JSON value")


def bracketed(opening: str, items: Iterable[str], closing: str) -> str:
    """Source for a call or a collection."""
    return f"{opening}{', '.join(items)}{closing}"


def _escaped(text: str) -> str:
    return INVISIBLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text.replace("\\", "\\\\"))
