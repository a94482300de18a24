"""What the model gets of a tool's result."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from pydantic import JsonValue
from pydantic_core import from_json, to_json

from agentc_runtime._messages.errors import ToolFailed
from agentc_runtime._tools.http import MAX_RESULT_CHARACTERS
from agentc_runtime._tools.mcp.media import Media, omitted_note

if TYPE_CHECKING:
    from mcp.types import CallToolResult, ContentBlock


_REPEATED_DEPTH = 3
"""A server repeats its structured content whole, or the value or the items that it has wrapped in an object."""


@dataclass(frozen=True)
class Result:
    value: JsonValue
    """The structured content, or else the text."""
    emptied: JsonValue
    """The same with nothing in place of its media, for a schema that takes no note there."""
    note: str = ""
    """What the text says beside the structured content."""


def read_result(result: "CallToolResult") -> Result:
    """Raises `ToolFailed` for an error."""
    structured: JsonValue = result.structured_content
    media = Media([structured, *(block.model_dump(mode="json", by_alias=True) for block in result.content)])
    texts, value = [media.removed_from_text(_text_of(block)) for block in result.content], media.removed(structured)
    text = "\n".join(texts)
    if result.is_error:
        raise failure(text or (to_json(value).decode() if value else ""))
    if structured is None:
        read = Result(text, text)
    else:
        emptied = value if value == structured else media.removed(structured, with_notes=False)
        read = Result(value, emptied, _new_in(texts, value))
    size = len(read.value if isinstance(read.value, str) else to_json(read.value).decode())
    if size > MAX_RESULT_CHARACTERS:
        raise ToolFailed(f"The tool ran, but its result is longer than {MAX_RESULT_CHARACTERS:,} characters.")
    if size + len(read.note) > MAX_RESULT_CHARACTERS:
        return replace(read, note="[The text beside this result is too long, and is left out]")
    return read


def _new_in(texts: list[str], value: JsonValue) -> str:
    said = set(map(_canonical, _parts(value, _REPEATED_DEPTH)))

    def is_repeat(text: str) -> bool:
        readings: list[JsonValue] = [text]
        with suppress(ValueError):
            readings.append(from_json(text))
        return not text.strip() or not said.isdisjoint(map(_canonical, readings))

    return "\n".join(text for text in texts if not is_repeat(text))


def _parts(value: JsonValue, depth: int) -> Iterator[JsonValue]:
    yield value
    if depth and isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _parts(item, depth - 1)


def _canonical(value: JsonValue) -> str:
    return json.dumps(value, sort_keys=True)


def failure(message: str) -> ToolFailed:
    # Dropped rather than cut, since half a secret would not be recognised and hidden.
    return ToolFailed(message if 0 < len(message) <= MAX_RESULT_CHARACTERS else "The tool failed.")


def _text_of(block: "ContentBlock") -> str:
    if block.type == "text":
        return block.text
    if block.type == "resource_link":
        return f"[{block.name}: {block.uri}]"
    if block.type == "resource":
        text: str | None = getattr(block.resource, "text", None)
        return f"[{block.resource.uri} is not text, and is left out]" if text is None else text
    return omitted_note(block.mime_type)
