"""From the body of a reply to a response."""

from pydantic import JsonValue
from pydantic_core import to_json

from agentc_runtime._http.documents import JsonObject, as_count, as_object, as_objects, as_text, parse
from agentc_runtime._http.failures import Failure, reported_failure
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
from agentc_runtime._providers.chat.inline_thinking import split_thinking
from agentc_runtime._providers.citations import from_annotations, with_citations

_FINISH_REASONS: dict[str, FinishReason] = {
    "stop": "stop",
    "tool_calls": "tool_calls",
    "length": "length",
    "model_length": "length",
    "content_filter": "content_filter",
}
_ABORTED = ("error", "abort", "network_error", "insufficient_system_resource")
REASONING_FIELDS = ("reasoning_content", "reasoning")
_SIGNED_FIELDS = ("reasoning_details", "extra_content", "thought_signature")


def read_reply(model: Model, reply: JsonObject, *, one_call: bool) -> ModelResponse:
    """With `one_call`, only the first tool call is kept: some hosts ignore being asked for no more."""
    choice = _choice(reply)
    message = as_object(choice["message"])
    parts = _reasoning(message)
    has_reasoning = bool(parts) and any(isinstance(part, ThinkingPart) and part.content for part in parts)
    parts += _content(message.get("content"), has_reasoning=has_reasoning)
    if annotations := message.get("annotations"):
        parts = with_citations(parts, from_annotations(annotations, as_text(message.get("content"))))
    calls = as_objects(message.get("tool_calls"))
    parts += map(_call, calls[:1] if one_call else calls)
    finish = _FINISH_REASONS.get(as_text(choice.get("finish_reason")))
    if refusal := as_text(message.get("refusal")):
        parts.append(TextPart(refusal))
        finish = "content_filter"
    return ModelResponse(
        parts,
        usage=read_usage(as_object(reply.get("usage"))),
        finish_reason=finish,
        provider=model.provider,
        model_name=model.name,
        provider_data=signatures(message),
    )


def read_rejected_call(model: Model, error: JsonObject) -> ModelResponse:
    """Groq checks calls itself and fails the request. The mistake is the model's, so let the run tell it."""
    call = as_object(parse(as_text(error.get("failed_generation"))))
    parts: list[ResponsePart] = [_call({"function": call})] if as_text(call.get("name")) else []
    return ModelResponse(parts, provider=model.provider, model_name=model.name)


def read_usage(usage: JsonObject) -> Usage:
    details = as_object(usage.get("prompt_tokens_details"))
    input_tokens = as_count(usage.get("prompt_tokens"))
    # Gemini counts reasoning only in the total.
    rest = as_count(usage.get("total_tokens")) - input_tokens
    cached = details.get("cached_tokens") or usage.get("prompt_cache_hit_tokens") or usage.get("num_cached_tokens")
    return Usage(
        input_tokens=input_tokens,
        output_tokens=max(as_count(usage.get("completion_tokens")), rest),
        cache_read_tokens=as_count(cached),
        cache_write_tokens=as_count(details.get("cache_write_tokens")),
    )


def _choice(reply: JsonObject) -> JsonObject:
    choice = next(iter(as_objects(reply.get("choices"))), {})
    if choice.get("error"):
        raise reported_failure(choice)
    if choice.get("finish_reason") in _ABORTED:
        raise Failure("gave up part way through its reply", transient=True)
    if isinstance(choice.get("message"), dict):
        return choice
    if choice.get("finish_reason") == "content_filter":
        return choice | {"message": {}}
    if reply.get("message"):
        raise reported_failure(reply)
    raise Failure("sent a reply with no message in it", to_json(reply).decode(), transient=True)


def _reasoning(message: JsonObject) -> list[ResponsePart]:
    if message.keys().isdisjoint((*REASONING_FIELDS, "reasoning_details")):
        return []
    texts = {field: text for field in REASONING_FIELDS if isinstance(text := message.get(field), str)}
    details = as_objects(message.get("reasoning_details"))
    for field, text in texts.items():
        if text:
            return [ThinkingPart(text, provider_data={"field": field})]
    if details:
        return [ThinkingPart("".join(map(detail_text, details)))]
    # Empty reasoning is kept on a turn with calls, where DeepSeek wants the field back regardless.
    if texts and message.get("tool_calls"):
        return [ThinkingPart("", provider_data={"field": next(iter(texts))})]
    return []


def detail_text(detail: JsonObject) -> str:
    return as_text(detail.get("text") or detail.get("summary"))


def _content(content: JsonValue, *, has_reasoning: bool) -> list[ResponsePart]:
    if not (items := as_objects(content)):
        return split_thinking(text, has_reasoning=has_reasoning) if (text := as_text(content)) else []
    text = "".join(as_text(item.get("text")) for item in items)
    thinking = "".join(map(thinking_text, items))
    signature = "".join(as_text(item.get("signature")) for item in items)
    if thinking or signature:
        data: ProviderData = {"field": "content", "signature": signature}
        return [ThinkingPart(thinking, provider_data=data), *split_thinking(text, has_reasoning=True)]
    return split_thinking(text, has_reasoning=has_reasoning)


def thinking_text(item: JsonObject) -> str:
    """The reasoning in an item of a list-valued `content`."""
    thinking = item.get("thinking")
    return as_text(thinking) or "".join(as_text(piece.get("text")) for piece in as_objects(thinking))


def _call(call: JsonObject) -> ToolCallPart:
    function = as_object(call.get("function"))
    name, arguments = as_text(function.get("name")), arguments_text(function)
    return ToolCallPart(name, arguments or "{}", as_text(call.get("id")), provider_data=signatures(call))


def arguments_text(function: JsonObject) -> str:
    arguments = function.get("arguments")
    if isinstance(arguments, str):
        return arguments
    return "" if arguments is None else to_json(arguments).decode()


def signatures(holder: JsonObject) -> ProviderData | None:
    if holder.keys().isdisjoint(_SIGNED_FIELDS):
        return None
    return {field: holder[field] for field in _SIGNED_FIELDS if holder.get(field)} or None
