"""Writes a value as text, in the styles that OpenAPI has for parameters."""

import json
from collections.abc import Callable, Iterator
from typing import Literal, TypeAlias

from pydantic import JsonValue

Style = Literal[
    "simple", "label", "matrix", "form", "spaceDelimited", "pipeDelimited", "tabDelimited", "deepObject", "json"
]
Escape: TypeAlias = Callable[[str], str]
"""Applied to names and values, but not to the commas, dots and semicolons that a style puts between them."""

_DELIMITERS = {"spaceDelimited": " ", "pipeDelimited": "|", "tabDelimited": "\t"}


def as_text(name: str, value: JsonValue, style: Style, explode: bool, escape: Escape) -> str:
    """For a path or a header."""
    if style == "json":
        return escape(as_json(value))
    if style == "matrix":
        pairs = as_pairs(name, value, style, explode, escape)
        return "".join(f";{key}={text}" if text else f";{key}" for key, text in pairs)
    if explode and isinstance(value, dict):
        pieces = [f"{key}={text}" for key, text in as_pairs(name, value, style, explode, escape)]
    else:
        pieces = _pieces(value, escape)
    if style == "label":
        return "." + ("." if explode else ",").join(pieces)
    return _delimiter(style, escape).join(pieces)


def as_pairs(name: str, value: JsonValue, style: Style, explode: bool, escape: Escape) -> list[tuple[str, str]]:
    """For a query, a form or a cookie."""
    if style == "json":
        return [(escape(name), escape(as_json(value)))]
    if style == "deepObject":
        return [(escape(key), escape(text)) for key, text in _bracketed(name, value)]
    if not explode:
        pieces = _pieces(value, escape)
        return [(escape(name), _delimiter(style, escape).join(pieces))] if pieces else []
    members = value if isinstance(value, dict) else {name: value}
    return [(escape(key), escape(_plain(item))) for key, member in members.items() for item in _items(member)]


def as_json(value: JsonValue) -> str:
    return json.dumps(value, separators=(",", ":"))


def _delimiter(style: Style, escape: Escape) -> str:
    return escape(_DELIMITERS[style]) if style in _DELIMITERS else ","


def _pieces(value: JsonValue, escape: Escape) -> list[str]:
    if isinstance(value, dict):
        value = [piece for key, member in value.items() if member is not None for piece in (key, member)]
    return [escape(_plain(item)) for item in _items(value)]


def _items(value: JsonValue) -> list[JsonValue]:
    return [item for item in (value if isinstance(value, list) else [value]) if item is not None]


def _bracketed(name: str, value: JsonValue) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict | list):
        for key, member in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _bracketed(f"{name}[{key}]", member)
    elif value is not None:
        yield name, _plain(value)


def _plain(value: JsonValue) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return value if isinstance(value, str) else as_json(value)
