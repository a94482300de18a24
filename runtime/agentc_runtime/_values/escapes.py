"""Finding text under the escapes of JSON, HTML and URLs, however they are mixed and nested."""

import re
import sys
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from typing import TypeAlias

Span: TypeAlias = tuple[int, int]

# Each layer is a pass over the text, so these limits keep the time linear.
_MOST_LAYERS = 8
_MOST_LAYERS_BY_KIND = 3
_HEX = "[0-9a-fA-F]"
_NEXT_BYTE = f"(?:%[89abAB]{_HEX})"
# Each matches a whole character, so that one whose parts are escaped further is left for a later layer.
_UTF8 = rf"[0-7]{_HEX}|[cdCD]{_HEX}{_NEXT_BYTE}|[eE]{_HEX}{_NEXT_BYTE}{{2}}|[fF][0-4]{_NEXT_BYTE}{{3}}"
_UTF16 = rf"u[dD][89abAB]{_HEX}{{2}}[\\%]u[dD][c-fC-F]{_HEX}{{2}}|u(?![dD][89a-fA-F]){_HEX}{{4}}"
_URL = rf"%(?:{_UTF8}|{_UTF16})"  # The second is from JavaScript's `escape`, and from old .NET servers.
_JSON = rf"\\(?:{_UTF16}|x{_HEX}{{2}}|[\\/\"'bfnrt])"
_HTML = rf"&(?:#(?:[0-9]{{1,16}}+|[xX]{_HEX}{{1,16}}+)(?:;|(?![%\\&]))|[a-zA-Z][a-zA-Z0-9]{{1,31}};)"
_KINDS = [re.compile(f"({kind})") for kind in (_URL, _JSON, _HTML)]
_ANY_KIND = re.compile(f"({_URL}|{_JSON}|{_HTML})")
_CONTROLS = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t"}


def unescapings(text: str) -> Iterator[str]:
    """The text, and what it becomes each time that one layer of escapes is taken off."""
    yield text
    for _ in range(_MOST_LAYERS):
        if (inner := _peeled(text, _ANY_KIND)) == text:
            return
        yield (text := inner)


def find(pattern: re.Pattern[str], text: str) -> list[Span]:
    """The stretches of the text that match in any layer, in order and without overlaps."""
    spans: list[Span] = []
    peeled = [*unescapings(text)]
    for layer in reversed(peeled):
        spans = _joined([*_before_peeling(spans, layer, _ANY_KIND), *map(re.Match.span, pattern.finditer(layer))])
    if len(peeled) > 2:
        spans = _joined([*spans, *_find_by_kind(pattern, text, _MOST_LAYERS_BY_KIND, set())])
    return spans


def _find_by_kind(pattern: re.Pattern[str], text: str, depth: int, seen: set[tuple[int, int]]) -> Iterator[Span]:
    """Nested escapes can be misread when all kinds are taken off at once, so each order of the kinds is tried too."""
    for kind in _KINDS:
        if (inner := _peeled(text, kind)) == text or (key := (depth, hash(inner))) in seen:
            continue
        seen.add(key)
        deeper = _find_by_kind(pattern, inner, depth - 1, seen) if depth > 1 else ()
        yield from _before_peeling(_joined([*deeper, *map(re.Match.span, pattern.finditer(inner))]), text, kind)


def _peeled(text: str, escapes: re.Pattern[str]) -> str:
    pieces = escapes.split(text)
    pieces[1::2] = map(_unescaped, pieces[1::2])
    return "".join(pieces)


def _before_peeling(spans: list[Span], outer: str, escapes: re.Pattern[str]) -> list[Span]:
    """Where the spans of the next layer lie in this one."""
    if not spans:
        return spans
    ends, shifts = [0], [0]
    for escape in escapes.finditer(outer):
        shifts.append(shifts[-1] + len(escape[0]) - len(_unescaped(escape[0])))
        ends.append(escape.end() - shifts[-1])

    def moved(position: int) -> int:
        return position + shifts[bisect_right(ends, position) - 1]

    return [(moved(start), moved(end)) for start, end in spans]


def _joined(spans: list[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start < joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


@lru_cache(maxsize=4096)
def _unescaped(escape: str) -> str:
    if escape.startswith(("\\u", "%u")):
        return bytes.fromhex(re.sub(".u", "", escape)).decode("utf-16-be")
    if escape[0] == "%":
        return bytes.fromhex(escape.replace("%", "")).decode(errors="replace")
    if escape[0] == "\\":
        return chr(int(escape[2:], 16)) if escape[1] == "x" else _CONTROLS.get(escape[1], escape[1])
    if escape[1] != "#":
        from html.entities import html5  # A large table, which few runs need.

        return html5.get(escape[1:], escape)
    digits = escape[2:].rstrip(";")
    code = int(digits[1:], 16) if digits[0] in "xX" else int(digits)
    return chr(code) if code <= sys.maxunicode else escape
