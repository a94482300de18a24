"""From messages to the input items of a request."""

import hashlib
import re
from collections.abc import Iterator, Sequence

from agentc_runtime._catalog import ModelFacts
from agentc_runtime._http.documents import JsonObject, as_object, as_objects
from agentc_runtime._messages.model import Model, RequestParameters
from agentc_runtime._messages.parts import (
    CompactionPart,
    FilePart,
    ModelMessage,
    ModelRequest,
    ModelResponse,
    ResponsePart,
    SystemPromptPart,
    TextPart,
    ToolCallPart,
    UserPromptPart,
)
from agentc_runtime._providers.arguments import arguments_json
from agentc_runtime._providers.common import RevealedTools, is_from
from agentc_runtime._providers.responses.tools import add_tools_item, set_namespaces

_LONGEST_ID = 64
_PORTABLE_TYPES = ("message", "function_call", "function_call_output", "additional_tools")
_NOT_IN_NAMES = re.compile(r"[^A-Za-z0-9_-]")


def input_items(
    model: Model, facts: ModelFacts, history: Sequence[ModelMessage], parameters: RequestParameters
) -> list[JsonObject]:
    """System prompts are left out: they go with the instructions."""
    items: list[JsonObject] = []
    reveals = RevealedTools(parameters, "via_history")
    for message in history:
        if isinstance(message, ModelRequest):
            items += _request_items(message, facts, reveals)
        elif is_from(model, message):
            items += _own_items(message)
        else:
            items += [item for part in message.parts if (item := _portable_item(part))]
    set_namespaces(items, parameters)
    return items


def without_reasoning(items: Sequence[JsonObject]) -> list[JsonObject]:
    """An id ties an item to the reasoning that led to it, so those go too."""
    return [_without_id(item) for item in items if item.get("type") in _PORTABLE_TYPES]


def _without_id(item: JsonObject) -> JsonObject:
    bare = {field: value for field, value in item.items() if field not in ("id", "status")}
    if "id" in item and item["type"] == "message":
        bare["content"] = as_objects(item["content"])[0]["text"]
    return bare


def _request_items(request: ModelRequest, facts: ModelFacts, reveals: RevealedTools) -> Iterator[JsonObject]:
    content: list[JsonObject] = []
    for part in request.parts:
        if isinstance(part, SystemPromptPart | CompactionPart):
            continue
        if isinstance(part, FilePart):
            content.append(_file(part))
        elif isinstance(part, UserPromptPart):
            content.append({"type": "input_text", "text": part.content})
        elif part.tool_call_id is None:
            content.append({"type": "input_text", "text": part.model_response()})
        else:
            call_id = _call_id(part.tool_call_id)
            yield {"type": "function_call_output", "call_id": call_id, "output": part.model_response()}
            if tools := reveals.take(part):
                yield add_tools_item(facts, tools)
    if len(content) == 1 and "text" in content[0]:
        yield {"type": "message", "role": "user", "content": content[0]["text"]}
    elif content:
        yield {"type": "message", "role": "user", "content": [*content]}


def _file(file: FilePart) -> JsonObject:
    source = file.url or f"data:{file.media_type};base64,{file.data}"
    if file.media_type.startswith("image/"):
        return {"type": "input_image", "image_url": source, "detail": "auto"}
    if file.url:
        return {"type": "input_file", "file_url": source}
    return {"type": "input_file", "file_data": source, "filename": file.name or "document.pdf"}


def _own_items(response: ModelResponse) -> list[JsonObject]:
    items: list[JsonObject] = []
    for part in response.parts:
        data = part.provider_data or {}
        items += as_objects(data.get("before"))
        if item := _own_item(part, as_object(data.get("item"))):
            items.append(item)
    items += as_objects((response.provider_data or {}).get("after"))
    # Reasoning is refused unless what it led to follows it.
    while items and items[-1].get("type") == "reasoning":
        items.pop()
    return without_reasoning(items) if any(map(_is_hollow, items)) else items


def _is_hollow(item: JsonObject) -> bool:
    """Reasoning that is only an id would be looked up at the host, which was told to store nothing."""
    return item.get("type") == "reasoning" and not (item.get("encrypted_content") or item.get("content"))


def _own_item(part: ResponsePart, kept: JsonObject) -> JsonObject:
    if isinstance(part, ToolCallPart):
        return kept | _call(part)
    if kept.get("type") == "reasoning":
        return {"summary": []} | kept
    if "id" not in kept:
        return (item := _portable_item(part)) and kept | item
    text: JsonObject = {"type": "output_text", "text": part.content, "annotations": []}
    return kept | {"role": "assistant", "status": "completed", "content": [text]}


def _portable_item(part: ResponsePart) -> JsonObject:
    """What any model may be shown of a part, which is nothing of its reasoning."""
    if isinstance(part, ToolCallPart):
        return _call(part)
    if isinstance(part, TextPart) and part.content:
        return {"type": "message", "role": "assistant", "content": part.content}
    return {}


def _call(call: ToolCallPart) -> JsonObject:
    """A name or arguments that the model got wrong must not spoil the request that asks it to mend them."""
    arguments = arguments_json(call)
    name = _NOT_IN_NAMES.sub("_", call.tool_name)[:_LONGEST_ID] or "_"
    return {"type": "function_call", "call_id": _call_id(call.tool_call_id), "name": name, "arguments": arguments}


def _call_id(call_id: str) -> str:
    return call_id if len(call_id) <= _LONGEST_ID else hashlib.sha256(call_id.encode()).hexdigest()
