"""From the body of a reply to a response.

Each output item of ours becomes one part. Its `provider_data` has what is needed to send it again under `item`, and
under `before` the items just ahead of it that the server ran itself. The response keeps the last of those as `after`.
"""

from pydantic import JsonValue
from pydantic_core import to_json

from agentc_runtime._http.documents import JsonObject, as_count, as_object, as_objects, as_text
from agentc_runtime._http.failures import Failure, reported_failure
from agentc_runtime._messages.model import Model, RequestParameters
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
from agentc_runtime._providers.citations import from_annotations
from agentc_runtime._providers.common import wants_one_call

PARAGRAPH_BREAK = "\n\n"
_KEPT_FIELDS = {
    "reasoning": ("type", "id", "summary", "content", "encrypted_content"),
    "message": ("type", "id", "phase"),
    "function_call": ("type", "id", "namespace"),
}


def read_reply(model: Model, reply: JsonObject, parameters: RequestParameters) -> ModelResponse:
    parts: list[ResponsePart] = []
    others: list[JsonValue] = []
    items = _output(reply, one_call=wants_one_call(parameters))
    for item in items:
        if (fields := _KEPT_FIELDS.get(as_text(item.get("type")))) is None:
            others.append(item)
            continue
        data: ProviderData = {"item": {field: item[field] for field in fields if item.get(field)}}
        parts.append(_part(item, data | {"before": others} if others else data, parameters))
        others = []
    usage = _usage(as_object(reply.get("usage")))
    return ModelResponse(
        parts,
        usage=usage,
        finish_reason=_finish_reason(reply, items, usage, parameters),
        provider=model.provider,
        model_name=model.name,
        provider_data={"after": others} if others else None,
    )


def is_commentary(message: JsonObject, parameters: RequestParameters) -> bool:
    """Commentary is not held to the output's schema, so as text it would spoil the JSON that follows it."""
    return message.get("phase") == "commentary" and parameters.output_schema is not None


def _output(reply: JsonObject, *, one_call: bool) -> list[JsonObject]:
    if reply.get("error"):
        raise reported_failure(reply)
    if reply.get("status") in ("failed", "cancelled"):
        raise Failure("gave up part way through its reply", transient=True)
    if reply.get("status") in ("queued", "in_progress"):
        raise Failure("has not finished its reply", advice="Replies in the background are not supported.")
    if not isinstance(reply.get("output"), list) and reply.get("status") != "incomplete":
        raise Failure("sent a reply with no output in it", to_json(reply).decode(), transient=True)
    items = as_objects(reply.get("output"))
    if not one_call:
        return items
    # Some hosts ignore being asked for no more than one.
    first = next(filter(_is_call, items), None)
    return [item for item in items if item is first or not _is_call(item)]


def _is_call(item: JsonObject) -> bool:
    return item.get("type") == "function_call"


def _part(item: JsonObject, data: ProviderData, parameters: RequestParameters) -> ResponsePart:
    if _is_call(item):
        arguments = item.get("arguments") or "{}"
        text = arguments if isinstance(arguments, str) else to_json(arguments).decode()
        return ToolCallPart(as_text(item.get("name")), text, as_text(item.get("call_id")), provider_data=data)
    if item["type"] == "reasoning":
        paragraphs = [*_texts(item.get("content")), *_texts(item.get("summary"))]
        return ThinkingPart(PARAGRAPH_BREAK.join(filter(None, paragraphs)), provider_data=data)
    text, pieces = "".join(_texts(item.get("content"))), as_objects(item.get("content"))
    if is_commentary(item, parameters):
        return ThinkingPart(text, provider_data=data)
    cited = (
        each for piece in pieces for each in from_annotations(piece.get("annotations"), as_text(piece.get("text")))
    )
    return TextPart(text, citations=tuple(cited), provider_data=data)


def _texts(content: JsonValue) -> list[str]:
    return [as_text(piece.get("text") or piece.get("refusal")) for piece in as_objects(content)]


def _finish_reason(
    reply: JsonObject, items: list[JsonObject], usage: Usage, parameters: RequestParameters
) -> FinishReason:
    refused = any(piece.get("type") == "refusal" for item in items for piece in as_objects(item.get("content")))
    if refused or as_object(reply.get("incomplete_details")).get("reason") == "content_filter":
        return "content_filter"
    # llama.cpp calls every reply completed, so only the count shows that it was cut off.
    limit = parameters.settings.get("max_tokens")
    if reply.get("status") == "incomplete" or (limit and usage.output_tokens >= limit):
        return "length"
    return "tool_calls" if any(map(_is_call, items)) else "stop"


def _usage(usage: JsonObject) -> Usage:
    details = as_object(usage.get("input_tokens_details"))
    return Usage(
        input_tokens=as_count(usage.get("input_tokens")),
        output_tokens=as_count(usage.get("output_tokens")),
        cache_read_tokens=as_count(details.get("cached_tokens")),
        cache_write_tokens=as_count(details.get("cache_write_tokens")),
    )
