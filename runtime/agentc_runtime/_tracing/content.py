"""Messages in the JSON form of the GenAI semantic conventions."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from pydantic_core import to_json

from agentc_runtime._messages import parts as parts
from agentc_runtime._messages.model import RequestParameters
from agentc_runtime._messages.parts import ModelMessage, ModelResponse, RequestPart, ResponsePart

_Json = dict[str, object]


def as_json(value: object) -> str:
    return to_json(value, fallback=dict).decode()


def of_run(new_messages: Sequence[ModelMessage]) -> dict[str, str]:
    last = next((message for message in reversed(new_messages) if isinstance(message, ModelResponse)), None)
    return {"input.messages": as_json(list(_messages(new_messages[:1]))), **(of_response(last) if last else {})}


def of_request(messages: Sequence[ModelMessage], parameters: RequestParameters) -> dict[str, str]:
    found = {"input.messages": as_json(list(_messages(messages)))}
    if parameters.instructions:
        found["system_instructions"] = as_json([{"type": "text", "content": parameters.instructions}])
    if parameters.tools:
        tools = [
            {"type": "function", "name": tool.name, "description": tool.description, "parameters": tool.parameters}
            for tool in parameters.tools
        ]
        found["tool.definitions"] = as_json(tools)
    return found


def of_response(response: ModelResponse) -> dict[str, str]:
    reason = "tool_call" if response.finish_reason == "tool_calls" else response.finish_reason or "stop"
    message = {"role": "assistant", "parts": [_part(part)[1] for part in response.parts], "finish_reason": reason}
    return {"output.messages": as_json([message])}


def _messages(messages: Sequence[ModelMessage]) -> Iterator[_Json]:
    for message in messages:
        for role, group in groupby(map(_part, message.parts), key=lambda pair: pair[0]):
            yield {"role": role, "parts": [part for _, part in group]}


def _part(part: RequestPart | ResponsePart) -> tuple[str, _Json]:
    """Its role and its form. A file's bytes and URL are left out: one is large, and the other may be signed."""
    match part:
        case parts.SystemPromptPart():
            return "system", {"type": "text", "content": part.content}
        case parts.UserPromptPart() | parts.CompactionPart():
            return "user", {"type": "text", "content": part.content}
        case parts.FilePart():
            return "user", {"type": "attachment", "mime_type": part.media_type, "name": part.name}
        case parts.RetryPromptPart(tool_call_id=None):
            return "user", {"type": "text", "content": part.model_response()}
        case parts.RetryPromptPart() | parts.ToolReturnPart():
            return "tool", {"type": "tool_call_response", "id": part.tool_call_id, "response": part.model_response()}
        case parts.TextPart():
            return "assistant", {"type": "text", "content": part.content}
        case parts.ThinkingPart():
            return "assistant", {"type": "reasoning", "content": part.content}
        case parts.ToolCallPart():
            call = {"type": "tool_call", "id": part.tool_call_id, "name": part.tool_name, "arguments": part.args}
            return "assistant", dict(call)
