"""From a reply, sent whole or put together from a stream, to a response."""

from dataclasses import replace

from pydantic_core import to_json

from agentc_runtime._http.documents import JsonObject, as_count, as_object, as_objects, as_text
from agentc_runtime._http.failures import Failure
from agentc_runtime._messages.model import Model
from agentc_runtime._messages.parts import (
    FinishReason,
    ModelResponse,
    ResponsePart,
    TextPart,
    ThinkingPart,
    ToolCallPart,
)
from agentc_runtime._messages.usage import Usage

_FINISH_REASONS: dict[str, FinishReason] = {
    "end_turn": "stop",
    "stop_sequence": "stop",
    "tool_use": "tool_calls",
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "guardrail_intervened": "content_filter",
    "content_filtered": "content_filter",
}
_MALFORMED = ("malformed_model_output", "malformed_tool_use")


def read_reply(model: Model, reply: JsonObject, *, one_call: bool) -> ModelResponse:
    content = as_object(as_object(reply.get("output")).get("message")).get("content")
    if not isinstance(content, list):
        raise Failure("sent a reply with no content in it", to_json(reply).decode(), transient=True)
    stop_reason = as_text(reply.get("stopReason"))
    finish = _FINISH_REASONS.get(stop_reason)
    # A malformed reply must not be used. With nothing in it, the run asks again.
    parts = [] if stop_reason in _MALFORMED else [part for block in as_objects(content) if (part := _part(block))]
    if finish == "length" and parts and isinstance(parts[-1], ToolCallPart):
        parts[-1] = replace(parts[-1], args="{")  # What is left of a call that was cut off could pass for a whole one.
    if one_call:
        first = next((part for part in parts if isinstance(part, ToolCallPart)), None)
        parts = [part for part in parts if part is first or not isinstance(part, ToolCallPart)]
    usage = _usage(as_object(reply.get("usage")))
    return ModelResponse(parts, usage=usage, finish_reason=finish, provider=model.provider, model_name=model.name)


def _part(block: JsonObject) -> ResponsePart | None:
    if call := as_object(block.get("toolUse")):
        arguments = call.get("input")
        if not isinstance(arguments, dict | str):
            arguments = {} if arguments is None else to_json(arguments).decode()
        return ToolCallPart(as_text(call.get("name")), arguments, as_text(call.get("toolUseId")))
    if reasoning := as_object(block.get("reasoningContent")):
        if data := as_text(reasoning.get("redactedContent")):
            return ThinkingPart("", provider_data={"data": data})
        thought = as_object(reasoning.get("reasoningText"))
        # Only signed reasoning goes back. Some of the models that sign none refuse to see it again.
        signature = as_text(thought.get("signature"))
        return ThinkingPart(as_text(thought.get("text")), provider_data={"signature": signature} if signature else None)
    pieces = as_objects(as_object(block.get("citationsContent")).get("content")) or [block]
    text = "".join(as_text(piece.get("text")) for piece in pieces)
    return TextPart(text) if text else None


def _usage(usage: JsonObject) -> Usage:
    read, written = as_count(usage.get("cacheReadInputTokens")), as_count(usage.get("cacheWriteInputTokens"))
    return Usage(
        input_tokens=as_count(usage.get("inputTokens")) + read + written,
        output_tokens=as_count(usage.get("outputTokens")),
        cache_read_tokens=read,
        cache_write_tokens=written,
    )
