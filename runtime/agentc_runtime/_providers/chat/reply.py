"""From the body of a reply to a response."""

from pydantic import JsonValue
from pydantic_core import to_json

from agentc_runtime._core.messages import (
    FinishReason,
    ModelResponse,
    ProviderData,
    ResponsePart,
    TextPart,
    ThinkingPart,
    ToolCallPart,
)
from agentc_runtime._core.model import Model
from agentc_runtime._core.usage import Usage
from agentc_runtime._http.documents import JsonObject, as_count, as_object, as_objects, as_text, parse
from agentc_runtime._http.failures import Failure, reported_failure

_FINISH_REASONS: dict[str, FinishReason] = {
    "stop": "stop",
    "tool_calls": "tool_calls",
    "length": "length",
    "model_length": "length",
    "content_filter": "content_filter",
}
_ABORTED = ("error", "insufficient_system_resource")
_REASONING_FIELDS = ("reasoning_content", "reasoning")
_SIGNED_FIELDS = ("reasoning_details", "extra_content", "thought_signature")


def read_reply(model: Model, reply: JsonObject, *, one_call: bool) -> ModelResponse:
    """With `one_call`, only the first tool call is kept: some hosts ignore being asked for no more."""
    choice = _choice(reply)
    message = as_object(choice["message"])
    parts = [*_reasoning(message), *_content(message.get("content"))]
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
        provider_data=_signatures(message),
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
    for field in _REASONING_FIELDS:
        # Empty reasoning is kept on a turn with calls, where DeepSeek wants the field back regardless.
        if isinstance(text := message.get(field), str) and (text or message.get("tool_calls")):
            return [ThinkingPart(text, provider_data={"field": field})]
    details = as_objects(message.get("reasoning_details"))
    return [ThinkingPart(as_text(detail.get("text") or detail.get("summary"))) for detail in details]


def _content(content: JsonValue) -> list[ResponsePart]:
    if isinstance(content, str):
        return _split_thinking(content)
    parts: list[ResponsePart] = []
    for item in as_objects(content):
        if thinking := item.get("thinking"):
            pieces = (as_text(piece.get("text")) for piece in as_objects(thinking))
            parts.append(ThinkingPart(as_text(thinking) or "".join(pieces)))
        elif text := as_text(item.get("text")):
            parts.append(TextPart(text))
    return parts


def _split_thinking(text: str) -> list[ResponsePart]:
    """Only a tag that opens the reply marks reasoning. Anywhere else it is part of the answer."""
    parts: list[ResponsePart] = []
    if (opening := text.lstrip()).startswith("<think>"):
        thinking, _, text = opening.removeprefix("<think>").partition("</think>")
        parts.append(ThinkingPart(thinking.strip()))
        text = text.lstrip()
    return [*parts, TextPart(text)] if text else parts


def _call(call: JsonObject) -> ToolCallPart:
    function = as_object(call.get("function"))
    arguments = function.get("arguments")
    if not isinstance(arguments, str):
        arguments = "" if arguments is None else to_json(arguments).decode()
    name = as_text(function.get("name"))
    return ToolCallPart(name, arguments or "{}", as_text(call.get("id")), provider_data=_signatures(call))


def _signatures(holder: JsonObject) -> ProviderData | None:
    return {field: holder[field] for field in _SIGNED_FIELDS if holder.get(field)} or None
