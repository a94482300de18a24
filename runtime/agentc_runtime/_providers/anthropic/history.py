"""From a history, made by any provider, to the turns of a request."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from pydantic import JsonValue

from agentc_runtime._http.documents import JsonObject, as_objects, as_text
from agentc_runtime._messages.model import Model, RequestParameters
from agentc_runtime._messages.parts import (
    CompactionPart,
    FilePart,
    ModelMessage,
    ModelResponse,
    ProviderData,
    RequestPart,
    ResponsePart,
    RetryPromptPart,
    SystemPromptPart,
    TextPart,
    ThinkingPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)
from agentc_runtime._providers.anthropic.searches import Turn, without_unpaired_searches
from agentc_runtime._providers.arguments import arguments_object
from agentc_runtime._providers.common import YOUR_TURN, RevealedTools, is_from

_IDENTIFIER = re.compile(r"[A-Za-z0-9_-]{1,128}")
# Blank text is refused, and without the turn the model would be asked to carry on its own last one.
_BLANK_PROMPT = "(empty message)"
_THINKING = ("thinking", "redacted_thinking")
_FRESH_START = "without_earlier_thinking"


def build_turns(
    model: Model, history: Sequence[ModelMessage], parameters: RequestParameters, *, plain_text: bool
) -> list[JsonObject]:
    """Turns that alternate and are never empty. System prompts are left out."""
    reveals = RevealedTools(parameters, "deferred")
    start = max((at for at, message in enumerate(history) if _starts_afresh(model, message)), default=0)
    turns = _alternating(
        ("assistant", [b for b in assistant_blocks(model, message) if at >= start or b.get("type") not in _THINKING])
        if isinstance(message, ModelResponse)
        else ("user", _user_blocks(message.parts, reveals))
        for at, message in enumerate(history)
    )
    turns = _alternating(without_unpaired_searches(turns))
    if not turns or turns[-1][0] == "assistant":
        turns.append(("user", [{"type": "text", "text": YOUR_TURN}]))
    return [{"role": role, "content": _plain(blocks) if plain_text else [*blocks]} for role, blocks in turns]


def with_refusal_noted(
    model: Model, response: ModelResponse, history: Sequence[ModelMessage], sent: list[JsonObject]
) -> ModelResponse:
    """A reply that was given without the earlier thinking is signed without it, so later requests leave it out too."""
    if any(block.get("type") in _THINKING for turn in sent for block in as_objects(turn["content"])):
        return response
    own = (each for each in history if isinstance(each, ModelResponse) and is_from(model, each))
    if any(block.get("type") in _THINKING for each in own for block in assistant_blocks(model, each)):
        return replace(response, provider_data={_FRESH_START: True})
    return response


def _starts_afresh(model: Model, message: ModelMessage) -> bool:
    return (
        isinstance(message, ModelResponse) and _FRESH_START in (message.provider_data or ()) and is_from(model, message)
    )


def _alternating(pieces: Iterable[Turn]) -> list[Turn]:
    turns: list[Turn] = []
    for role, blocks in pieces:
        if turns and turns[-1][0] == role:
            turns[-1][1].extend(blocks)
        elif blocks:
            turns.append((role, blocks))
    for _, blocks in turns:
        blocks.sort(key=lambda block: block.get("type") != "tool_result")
    return turns


def _plain(blocks: list[JsonObject]) -> JsonValue:
    """Some chat templates drop content that is a list, so a turn of nothing but text is sent as a string."""
    if all(block.keys() == {"type", "text"} for block in blocks):
        return "\n\n".join(as_text(block["text"]) for block in blocks)
    return [*blocks]


def assistant_blocks(model: Model, response: ModelResponse) -> list[JsonObject]:
    is_own = is_from(model, response)
    blocks: list[JsonObject] = []
    for part in response.parts:
        kept = part.provider_data if is_own and part.provider_data else {}
        blocks += as_objects(kept.get("blocks_before"))
        blocks += _echo(part, kept)
    return blocks


def _echo(part: ResponsePart, kept: ProviderData) -> Iterator[JsonObject]:
    match part:
        case TextPart() | ThinkingPart() if (isinstance(part, TextPart) or "spoken" in kept) and part.content.strip():
            yield {"type": "text", "text": part.content} | _only(kept, "citations")
        case ThinkingPart() if "data" in kept:
            yield {"type": "redacted_thinking", "data": kept["data"]}
        case ThinkingPart() if "signature" in kept:
            yield {"type": "thinking", "thinking": part.content, "signature": kept["signature"]}
        case ToolCallPart():
            call: JsonObject = {"id": _identifier(part.tool_call_id), "name": _identifier(part.tool_name)}
            yield {"type": "tool_use", **call, "input": arguments_object(part), **_only(kept, "caller", "toolset_name")}


def _only(kept: ProviderData, *fields: str) -> JsonObject:
    return {field: kept[field] for field in fields if field in kept}


def _identifier(text: str) -> str:
    """A call's id or name in the characters allowed. Texts that differ stay different."""
    return text if _IDENTIFIER.fullmatch(text) else f"_{hashlib.sha256(text.encode()).hexdigest()[:24]}"


def _user_blocks(parts: Sequence[RequestPart], reveals: RevealedTools) -> list[JsonObject]:
    said = [part for part in parts if not isinstance(part, SystemPromptPart | CompactionPart)]
    blocks: list[JsonObject] = []
    for part in said:
        if isinstance(part, ToolReturnPart) and (tools := reveals.take(part)):
            blocks += _revealing_blocks(part, [tool.name for tool in tools])
        elif not isinstance(part, UserPromptPart) or part.content.strip():
            blocks.append(_user_block(part))
    return [{"type": "text", "text": _BLANK_PROMPT}] if said and not blocks else blocks


def _revealing_blocks(part: ToolReturnPart, names: list[str]) -> Iterator[JsonObject]:
    """A result with references may hold nothing else, so its text goes after the turn's results."""
    yield _user_block(part) | {"content": [{"type": "tool_reference", "tool_name": name} for name in names]}
    if (text := part.model_response()).strip():
        yield {"type": "text", "text": f"The call to {part.tool_name} also returned:\n{text}"}


def _user_block(part: UserPromptPart | FilePart | ToolReturnPart | RetryPromptPart) -> JsonObject:
    if isinstance(part, UserPromptPart):
        return {"type": "text", "text": part.content}
    if isinstance(part, FilePart):
        return _file_block(part)
    if part.tool_call_id is None:
        return {"type": "text", "text": part.model_response()}
    return {
        "type": "tool_result",
        "tool_use_id": _identifier(part.tool_call_id),
        "content": part.model_response(),
        "is_error": isinstance(part, RetryPromptPart) or part.outcome in ("failed", "interrupted"),
    }


def _file_block(file: FilePart) -> JsonObject:
    source: JsonObject = {"type": "url", "url": file.url}
    if file.data is not None:
        source = {"type": "base64", "media_type": file.media_type, "data": file.data}
    if file.media_type.startswith("image/"):
        return {"type": "image", "source": source}
    return {"type": "document", "source": source, **({"title": file.name} if file.name else {})}
