"""From the body of a reply to a response.

A part's `provider_data` has its signature, and under `before` the parts just ahead of it that are not ours to read,
such as the server's own tool calls. The response keeps the last of those as `after`.
"""

from pydantic import JsonValue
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
from agentc_runtime._providers.citations import from_grounding, with_citations
from agentc_runtime._providers.common import as_commentary
from agentc_runtime._providers.gemini.parts import SIGNATURE, PartMerger

_BLOCKED = (
    "SAFETY",
    "RECITATION",
    "LANGUAGE",
    "BLOCKLIST",
    "PROHIBITED_CONTENT",
    "SPII",
    "IMAGE_SAFETY",
    "IMAGE_PROHIBITED_CONTENT",
    "IMAGE_RECITATION",
    "ESCALATION",
    "MODEL_ARMOR",
)
_FINISH_REASONS: dict[str, FinishReason] = {"STOP": "stop", "MAX_TOKENS": "length", "CONTINUATION": "length"}
_MISTAKES = ("MALFORMED_FUNCTION_CALL", "UNEXPECTED_TOOL_CALL", "TOO_MANY_TOOL_CALLS", "MALFORMED_RESPONSE")
_REJECTIONS = ("MISSING_THOUGHT_SIGNATURE", "PUP_LIMITED_DISABLED")


def read_reply(model: Model, reply: JsonObject, *, one_call: bool) -> ModelResponse:
    """With `one_call`, only the first tool call is kept: the protocol has no way to ask for no more."""
    candidate = first_candidate(reply)
    if not candidate and not block_reason(reply):
        raise Failure("sent a reply with no candidate in it", to_json(reply).decode(), transient=True)
    reason = as_text(candidate.get("finishReason"))
    explanation = as_text(candidate.get("finishMessage")) or reason
    if reason in _REJECTIONS:
        raise Failure("would not answer", explanation)

    runs = PartMerger(one_call=one_call)
    for piece in pieces(candidate):
        runs.add(piece)
    parts, data = _parts(runs.parts())
    parts = with_citations(parts, from_grounding(as_object(candidate.get("groundingMetadata"))))
    finish = _FINISH_REASONS.get(reason)
    if blocked := block_reason(reply) or (reason if reason in _BLOCKED else ""):
        finish, data["blocked"] = "content_filter", blocked
    elif reason in _MISTAKES:
        # What led up to a failed call is no answer. With no text left, the run asks the model again.
        parts, data["mistake"] = [as_commentary(part) for part in parts], explanation
    elif finish == "stop" and any(isinstance(part, ToolCallPart) for part in parts):
        finish = "tool_calls"
    return ModelResponse(
        parts,
        usage=_usage(as_object(reply.get("usageMetadata"))),
        finish_reason=finish,
        provider=model.provider,
        model_name=model.name,
        provider_data=data or None,
    )


def first_candidate(reply: JsonObject) -> JsonObject:
    return next((candidate for candidate in as_objects(reply.get("candidates")) if not candidate.get("index")), {})


def block_reason(reply: JsonObject) -> str:
    return as_text(as_object(reply.get("promptFeedback")).get("blockReason"))


def pieces(candidate: JsonObject) -> list[JsonObject]:
    return as_objects(as_object(candidate.get("content")).get("parts"))


def read_part(part: JsonObject, data: ProviderData | None = None) -> ResponsePart | None:
    if call := as_object(part.get("functionCall")):
        arguments = to_json(call.get("args") or {}).decode()
        return ToolCallPart(as_text(call.get("name")), arguments, as_text(call.get("id")), provider_data=data)
    text = as_text(part.get("text"))
    if part.get("thought") and "text" in part:
        return ThinkingPart(text, provider_data=data)
    return TextPart(text, provider_data=data) if text else None


def _parts(whole_parts: list[JsonObject]) -> tuple[list[ResponsePart], ProviderData]:
    parts: list[ResponsePart] = []
    others: list[JsonValue] = []
    for whole in whole_parts:
        data: ProviderData = {SIGNATURE: whole.get(SIGNATURE), "before": others}
        if part := read_part(whole, {name: value for name, value in data.items() if value} or None):
            parts.append(part)
            others = []
        else:
            others.append(whole)
    return parts, {"after": others} if others else {}


def _usage(usage: JsonObject) -> Usage:
    return Usage(
        input_tokens=as_count(usage.get("promptTokenCount")) + as_count(usage.get("toolUsePromptTokenCount")),
        output_tokens=as_count(usage.get("candidatesTokenCount")) + as_count(usage.get("thoughtsTokenCount")),
        cache_read_tokens=as_count(usage.get("cachedContentTokenCount")),
    )
