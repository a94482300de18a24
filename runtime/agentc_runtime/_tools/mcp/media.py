"""Takes encoded images, sound and files out of a result. As text they fill a model's context, and tell it nothing."""

import re
from collections.abc import Iterator
from contextlib import suppress

from pydantic import JsonValue
from pydantic_core import from_json, to_json

_MEDIA_KINDS = ("image", "audio", "video", "blob", "base64")
_TYPE_KEYS = ("mimetype", "mediatype", "contenttype", "mime")
_SHORTEST_UNLABELLED = 64
"""A shorter run of letters and digits may be a word or an id."""
_BASE64 = re.compile(r"[A-Za-z0-9+/_-]++(?:\r?\n[A-Za-z0-9+/_-]++)*+=*+\s*+")
_RUN = r"(?:[A-Za-z0-9+/]{60,76}+\r?\n(?=[A-Za-z0-9+/]))*+[A-Za-z0-9+/]++=*+"
_IN_TEXT = re.compile(
    rf"(?i:data:(?P<type>[\w.+/-]{{0,100}})(?:;[\w.=+-]{{1,100}}){{0,5}};base64,){_RUN}(?:[\w%+/=-]*+)"
    rf"|(?=[A-Za-z0-9+/]{{{_SHORTEST_UNLABELLED}}}){_RUN}"
)
# How files of these types start in base64.
_SIGNATURES = {
    "iVBORw0KGgo": "image/png",
    "/9j/": "image/jpeg",
    "R0lGOD": "image/gif",
    "JVBERi0": "application/pdf",
    "UklGR": "media",
    "SUQz": "audio/mpeg",
    "T2dnUw": "audio/ogg",
    "ZkxhQw": "audio/flac",
}


def omitted_note(media_type: str) -> str:
    return f"[{media_type or 'binary'} content is left out]"


class Media:
    """That of one result. What is labelled as media in one place is also known where it is repeated."""

    def __init__(self, result: JsonValue) -> None:
        self._types = {data: media_type for data, media_type in _labelled(result) if data}

    def removed(self, value: JsonValue, *, with_notes: bool = True) -> JsonValue:
        """A text stays a text and an address an address, so that the value keeps its type."""
        if isinstance(value, dict):
            return {key: self.removed(item, with_notes=with_notes) for key, item in value.items()}
        if isinstance(value, list):
            return [self.removed(item, with_notes=with_notes) for item in value]
        return self.removed_from_text(value, with_notes=with_notes) if isinstance(value, str) else value

    def removed_from_text(self, text: str, *, with_notes: bool = True) -> str:
        def note(media_type: str) -> str:
            return omitted_note(media_type) if with_notes else ""

        def replacement(found: re.Match[str]) -> str:
            if (media_type := found["type"]) is not None:
                return f"data:{media_type},content-is-left-out" if with_notes else f"data:{media_type};base64,"
            signed = (name for start, name in _SIGNATURES.items() if found[0].startswith(start))
            media_type = self._types.get(found[0]) or next(signed, None)
            return found[0] if media_type is None else note(media_type)

        if text in self._types:
            return note(self._types[text])
        if (inner := _structure_in(text)) is None:
            return _IN_TEXT.sub(replacement, text)
        rest = self.removed(inner, with_notes=with_notes)
        return text if rest == inner else to_json(rest).decode()


def _labelled(value: JsonValue) -> Iterator[tuple[str, str]]:
    """Each encoded text that says what it is, with its media type."""
    if isinstance(value, str):
        value = _structure_in(value)
    if isinstance(value, dict):
        yield from _own_media(value)
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _labelled(item)


def _own_media(entry: dict[str, JsonValue]) -> Iterator[tuple[str, str]]:
    texts = {re.sub("[_-]", "", key.lower()): text for key, text in entry.items() if isinstance(text, str)}
    media_type = next((texts[key][:100] for key in _TYPE_KEYS if key in texts), "")
    is_block = texts.get("type") in _MEDIA_KINDS
    is_binary = is_block or (media_type and not re.search("^text/|json|xml|yaml", media_type))
    for key, text in texts.items():
        is_certain = (key == "data" and is_block and media_type) or (key == "blob" and "uri" in texts)
        is_likely = (is_binary and key in ("data", "content", "bytes")) or key in _MEDIA_KINDS
        is_long = len(text) >= _SHORTEST_UNLABELLED and not re.fullmatch("[0-9a-fA-F]+", text)
        if (is_certain or (is_likely and is_long)) and _BASE64.fullmatch(text):
            yield text, media_type or "binary"


def _structure_in(text: str) -> JsonValue:
    """Servers also send JSON as a text."""
    structure: JsonValue = None
    if text.lstrip().startswith(("{", "[")):
        with suppress(ValueError):
            structure = from_json(text, allow_inf_nan=False)
    return structure
