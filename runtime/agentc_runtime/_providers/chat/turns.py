"""From a history to the `messages` of a request."""

import hashlib
import re
from collections.abc import Sequence

from pydantic import JsonValue

from agentc_runtime._http.documents import JsonObject, as_objects, as_text
from agentc_runtime._messages.parts import (
    FilePart,
    ModelMessage,
    ModelRequest,
    ModelResponse,
    ProviderData,
    RetryPromptPart,
    ThinkingPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)
from agentc_runtime._providers.arguments import arguments_json
from agentc_runtime._providers.chat.dialect import Dialect
from agentc_runtime._providers.chat.files import file_content
from agentc_runtime._providers.common import YOUR_TURN, is_from
from agentc_runtime._providers.endpoint_model import EndpointModel

_SHORT_ID = re.compile(r"[A-Za-z0-9]{9}")
_NOTHING_SAID = "..."


def write_turns(
    model: EndpointModel, history: Sequence[ModelMessage], system: str, dialect: Dialect
) -> list[JsonObject]:
    turns: list[JsonObject] = [{"role": "system", "content": system}] if system else []
    for message in history:
        if isinstance(message, ModelResponse):
            turns.append(_assistant_turn(message, dialect, is_own=is_from(model, message)))
        else:
            turns += _input_turns(model, message, dialect)
    if dialect.needs_user_last and (not turns or turns[-1]["role"] in ("assistant", "system")):
        turns.append({"role": "user", "content": YOUR_TURN})
    if dialect.short_call_ids:
        shorten_call_ids(turns)
    return _with_gaps_filled(turns) if dialect.strict_turns else turns


def shorten_call_ids(turns: list[JsonObject]) -> bool:
    """Give every call an id of nine letters and digits, and say whether any lacked one."""
    places = [(call, "id") for turn in turns for call in as_objects(turn.get("tool_calls"))]
    places += [(turn, "tool_call_id") for turn in turns if "tool_call_id" in turn]
    places = [(holder, key) for holder, key in places if not _SHORT_ID.fullmatch(as_text(holder[key]))]
    for holder, key in places:
        holder[key] = hashlib.sha256(as_text(holder[key]).encode()).hexdigest()[:9]
    return bool(places)


def _input_turns(model: EndpointModel, request: ModelRequest, dialect: Dialect) -> list[JsonObject]:
    turns: list[JsonObject] = []
    said: list[str | FilePart] = []
    for part in request.parts:
        match part:
            case ToolReturnPart() | RetryPromptPart() if part.tool_call_id is not None:
                turns.append({"role": "tool", "tool_call_id": part.tool_call_id, "content": part.model_response()})
            case RetryPromptPart():
                said.append(part.model_response())
            case UserPromptPart():
                said.append(part.content)
            case FilePart():
                said.append(part)
    if not said:
        return turns
    if all(isinstance(item, str) for item in said):
        return turns + [{"role": "user", "content": text} for text in said if isinstance(text, str)]
    content: list[JsonValue] = [
        {"type": "text", "text": item} if isinstance(item, str) else file_content(model, item, dialect)
        for item in said
        if item
    ]
    return [*turns, {"role": "user", "content": content}]


def _assistant_turn(response: ModelResponse, dialect: Dialect, *, is_own: bool) -> JsonObject:
    turn: JsonObject = {"role": "assistant", "content": response.text}
    if calls := response.tool_calls:
        turn["content"] = turn["content"] or None
        turn["tool_calls"] = [_call(call, call.provider_data if is_own else None) for call in calls]
    if dialect.demands_reasoning:
        turn["reasoning_content"] = ""
    if not is_own:
        return turn
    for part in response.parts:
        if isinstance(part, ThinkingPart) and (calls or dialect.demands_reasoning):
            turn |= _reasoning(part, response.text)
    return turn | response.provider_data if response.provider_data else turn


def _reasoning(part: ThinkingPart, text: str) -> JsonObject:
    """Reasoning goes back in the field that it came in."""
    data = part.provider_data or {}
    field = as_text(data.get("field"))
    if field != "content":
        return {field: part.content} if field else {}
    thinking: JsonObject = {"type": "thinking", "thinking": [{"type": "text", "text": part.content}]}
    if signature := data.get("signature"):
        thinking["signature"] = signature
    return {"content": [thinking, {"type": "text", "text": text}] if text else [thinking]}


def _call(call: ToolCallPart, signatures: ProviderData | None) -> JsonObject:
    function: JsonObject = {"name": call.tool_name, "arguments": arguments_json(call)}
    written: JsonObject = {"id": call.tool_call_id, "type": "function", "function": function}
    return written | signatures if signatures else written


def _with_gaps_filled(turns: list[JsonObject]) -> list[JsonObject]:
    filled: list[JsonObject] = []
    for turn in turns:
        if turn["role"] == "user" and filled and filled[-1]["role"] == "tool":
            filled.append({"role": "assistant", "content": _NOTHING_SAID})
        is_empty = turn["role"] == "assistant" and turn["content"] == ""
        filled.append(turn | {"content": _NOTHING_SAID} if is_empty else turn)
    return filled
