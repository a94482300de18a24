"""From a message, sent whole or put together from a stream, to a response."""

from dataclasses import replace

from pydantic_core import to_json

from agentc_runtime._http.documents import JsonObject, as_count, as_object, as_objects, as_text
from agentc_runtime._http.failures import Failure
from agentc_runtime._messages.model import Model
from agentc_runtime._messages.parts import (
    FinishReason,
    ModelResponse,
    ProviderData,
    ResponsePart,
    TextPart,
    ThinkingPart,
    ToolCallPart,
)
from agentc_runtime._messages.usage import Usage
from agentc_runtime._providers.citations import from_block
from agentc_runtime._providers.common import as_commentary

_FINISH_REASONS: dict[str, FinishReason] = {
    "end_turn": "stop",
    "stop_sequence": "stop",
    "tool_use": "tool_calls",
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "refusal": "content_filter",
}
_UNFINISHED_ARGUMENTS = "{"


def read_reply(model: Model, message: JsonObject, *, is_json: bool = False) -> ModelResponse:
    """`is_json` is whether the text of the reply has to be one JSON value."""
    if not isinstance(message.get("content"), list):
        raise Failure("sent a reply with no content in it", to_json(message).decode(), transient=True)
    stop_reason = as_text(message.get("stop_reason"))
    finish = _FINISH_REASONS.get(stop_reason)
    # A reply that broke its schema must not be used. With nothing in it, the run asks again.
    parts = _parts([] if stop_reason == "schema_enforcement_failed" else as_objects(message["content"]))
    if is_json:
        parts = _with_commentary(parts, is_paused=stop_reason == "pause_turn")
    if finish == "length" and parts and isinstance(parts[-1], ToolCallPart):
        # The host closes the JSON of a call that it cut off, which could then pass for a whole one.
        parts[-1] = replace(parts[-1], args=_UNFINISHED_ARGUMENTS)
    if finish == "content_filter" and (why := as_text(as_object(message.get("stop_details")).get("explanation"))):
        parts.append(TextPart(f"\n\n{why}" if parts else why))
    return ModelResponse(
        parts,
        usage=_usage(as_object(message.get("usage"))),
        finish_reason=finish,
        provider=model.provider,
        model_name=model.name,
    )


def _parts(blocks: list[JsonObject]) -> list[ResponsePart]:
    """Blocks that are the host's own business, such as a web search, are kept with the next part, or an empty one."""
    parts: list[ResponsePart] = []
    waiting: list[JsonObject] = []
    for block in blocks:
        if part := _part(block):
            if waiting:
                part = replace(part, provider_data={**(part.provider_data or {}), "blocks_before": [*waiting]})
            parts.append(part)
            waiting = []
        elif block.get("type") != "text":
            waiting.append(block)
    return [*parts, TextPart("", provider_data={"blocks_before": [*waiting]})] if waiting else parts


def _with_commentary(parts: list[ResponsePart], *, is_paused: bool) -> list[ResponsePart]:
    """What the model says on its way to a search is no part of the answer, and would spoil the JSON that follows."""
    searches = [position for position, part in enumerate(parts) if "blocks_before" in (part.provider_data or {})]
    start = len(parts) if is_paused else max(searches, default=0)
    return [*map(as_commentary, parts[:start]), *parts[start:]]


def _part(block: JsonObject) -> ResponsePart | None:
    match block.get("type"):
        case "text" if text := as_text(block.get("text")):
            return TextPart(text, citations=from_block(block), provider_data=_kept(block, "citations"))
        case "thinking":
            signature = as_text(block.get("signature"))
            return ThinkingPart(as_text(block.get("thinking")), provider_data={"signature": signature})
        case "redacted_thinking":
            return ThinkingPart("", provider_data={"data": as_text(block.get("data"))})
        case "tool_use":
            return _call(block)
    return None


def _call(block: JsonObject) -> ToolCallPart:
    arguments = block.get("input")
    if not isinstance(arguments, dict | str):
        arguments = {} if arguments is None else to_json(arguments).decode()
    kept = _kept(block, "caller", "toolset_name")
    return ToolCallPart(as_text(block.get("name")), arguments, as_text(block.get("id")), provider_data=kept)


def _kept(block: JsonObject, *fields: str) -> ProviderData | None:
    return {field: block[field] for field in fields if block.get(field)} or None


def _usage(usage: JsonObject) -> Usage:
    read = as_count(usage.get("cache_read_input_tokens"))
    written = as_count(usage.get("cache_creation_input_tokens"))
    return Usage(
        input_tokens=as_count(usage.get("input_tokens")) + read + written,
        output_tokens=as_count(usage.get("output_tokens")),
        cache_read_tokens=read,
        cache_write_tokens=written,
    )
