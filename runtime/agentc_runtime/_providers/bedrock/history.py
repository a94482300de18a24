"""From the turns of Messages to those of Converse."""

import hashlib
import re
from collections.abc import Iterator
from itertools import count

from pydantic import JsonValue
from pydantic_core import to_json

from agentc_runtime._http.documents import JsonObject, as_object, as_objects, as_text

_LONGEST_IDENTIFIER = 64


def converse_turns(turns: list[JsonObject], *, has_tools: bool, has_status: bool) -> list[tuple[str, list[JsonObject]]]:
    """`has_status` is whether the model takes the mark of a result as an error."""
    numbers = count(1)
    written: list[tuple[str, list[JsonObject]]] = []
    for turn in turns:
        content = turn["content"]
        source: list[JsonObject] = [{"text": content}] if isinstance(content, str) else as_objects(content)
        blocks = [_block(each if has_tools else _as_words(each), numbers, has_status=has_status) for each in source]
        if any("document" in block for block in blocks) and not any("text" in block for block in blocks):
            blocks.append({"text": "(see the document)"})  # A document is refused without a text beside it.
        written.append((as_text(turn["role"]), blocks))
    if written[0][0] != "user":
        written.insert(0, ("user", [{"text": "(start of the conversation)"}]))
    return written


def _as_words(block: JsonObject) -> JsonObject:
    """A request without tools may hold no calls and no results."""
    match block.get("type"):
        case "tool_use":
            return {"text": f"(Call {block['id']} to the tool {block['name']}: {to_json(block['input']).decode()})"}
        case "tool_result":
            return {"text": f"(Result of call {block['tool_use_id']}: {as_text(block['content'])})"}
    return block


def _block(block: JsonObject, numbers: Iterator[int], *, has_status: bool) -> JsonObject:
    source = as_object(block.get("source"))
    match block.get("type"):
        case "thinking":
            return {"reasoningContent": {"reasoningText": {"text": block["thinking"], "signature": block["signature"]}}}
        case "redacted_thinking":
            return {"reasoningContent": {"redactedContent": block["data"]}}
        case "tool_use":
            return {
                "toolUse": {"toolUseId": _short(block["id"]), "name": _short(block["name"]), "input": block["input"]}
            }
        case "tool_result":
            text = as_text(block["content"])
            status: JsonObject = {"status": "error"} if has_status and block["is_error"] else {}
            content: JsonValue = [{"text": text if text.strip() else "(empty)"}]
            return {"toolResult": {"toolUseId": _short(block["tool_use_id"]), "content": content, **status}}
        case "image":
            kind = as_text(source["media_type"]).removeprefix("image/")
            return {"image": {"format": kind, "source": {"bytes": source["data"]}}}
        case "document":
            # Names have few characters to choose from, and no two in a request may be alike.
            words = " ".join(re.findall(r"[A-Za-z0-9-]+", as_text(block.get("title"))[:100])) or "Document"
            name = f"{words} ({next(numbers)})"
            return {"document": {"format": "pdf", "name": name, "source": {"bytes": source["data"]}}}
    return {"text": block["text"]}


def _short(identifier: JsonValue) -> str:
    text = as_text(identifier)
    return text if len(text) <= _LONGEST_IDENTIFIER else f"_{hashlib.sha256(text.encode()).hexdigest()[:24]}"
