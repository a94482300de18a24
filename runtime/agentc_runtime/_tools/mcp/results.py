"""What the model gets of a tool's result."""

from typing import TYPE_CHECKING

from pydantic import JsonValue
from pydantic_core import to_json

from agentc_runtime._core.errors import ToolFailed
from agentc_runtime._tools.http import MAX_RESULT_CHARACTERS

if TYPE_CHECKING:
    from mcp.types import CallToolResult, ContentBlock


def value_of(result: "CallToolResult") -> JsonValue:
    """The structured content, or else the text. Raises `ToolFailed` for an error."""
    text = "\n".join(map(_text_of, result.content))
    structured: JsonValue = result.structured_content
    if result.is_error:
        raise failure(text or (to_json(structured).decode() if structured else ""))
    value = text if structured is None else structured
    if len(value if isinstance(value, str) else to_json(value).decode()) > MAX_RESULT_CHARACTERS:
        raise ToolFailed(f"The tool ran, but its result is longer than {MAX_RESULT_CHARACTERS:,} characters.")
    return value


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
    return f"[{block.mime_type} content is left out]"
