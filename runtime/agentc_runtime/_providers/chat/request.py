"""From messages and parameters to the body of a request."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from pydantic_core import to_json

from agentc_runtime._core.messages import (
    ModelMessage,
    ModelResponse,
    ProviderData,
    RetryPromptPart,
    SystemPromptPart,
    ThinkingPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)
from agentc_runtime._core.model import Model, RequestParameters, ToolDefinition
from agentc_runtime._http.documents import JsonObject, as_text, parse

Body: TypeAlias = dict[str, object]

_PLAIN_SETTINGS = ("temperature", "top_p", "stop", "seed")


@dataclass(frozen=True, slots=True, kw_only=True)
class Dialect:
    """What a host gets wrong in silence, and so has to be known beforehand. The defaults suit an unknown host."""

    token_limit: str = "max_tokens"
    """Several hosts ignore the newer `max_completion_tokens`."""
    shows_schema: bool = False
    """Whether the model is shown the output schema, and not just held to it."""
    schema_blocks_tools: bool = False
    """Whether a model that is held to a schema can no longer call a tool."""


def build_request(
    model: Model, messages: Sequence[ModelMessage], parameters: RequestParameters, dialect: Dialect
) -> Body:
    preamble = [parameters.instructions]
    schema = parameters.output_schema
    if schema is not None and not dialect.shows_schema:
        shown = to_json(schema, fallback=dict).decode()
        preamble.append(f"Give your final answer as JSON that satisfies this JSON Schema, and nothing else:\n{shown}")
    body: Body = {"model": model.name, "messages": _messages(model, messages, preamble)}
    if parameters.tools:
        body["tools"] = [_tool(tool) for tool in parameters.tools]
        if parameters.require_tool_call:
            body["tool_choice"] = "required"
    if schema is not None and not (parameters.tools and dialect.schema_blocks_tools):
        body["response_format"] = {"type": "json_schema", "json_schema": {"name": "output", "schema": schema}}
    return body | _settings(parameters, dialect)


def _settings(parameters: RequestParameters, dialect: Dialect) -> Body:
    settings = parameters.settings
    fields: Body = {name: value for name, value in settings.items() if name in _PLAIN_SETTINGS}
    if "max_tokens" in settings:
        fields[dialect.token_limit] = settings["max_tokens"]
    if thinking := settings.get("thinking"):
        fields["reasoning_effort"] = "none" if thinking == "off" else thinking
    if "parallel_tool_calls" in settings and parameters.tools:
        fields["parallel_tool_calls"] = settings["parallel_tool_calls"]
    if settings.get("cache"):
        # Requests with the same key are routed to the same cache, so it stands for how they begin.
        opening = ascii((parameters.instructions, [tool.name for tool in parameters.tools]))
        fields["prompt_cache_key"] = f"agentc-{zlib.crc32(opening.encode()):08x}"
    return fields


def _tool(tool: ToolDefinition) -> Body:
    function: Body = {"name": tool.name, "parameters": tool.parameters}
    if tool.description:
        function["description"] = tool.description
    return {"type": "function", "function": function}


def _messages(model: Model, history: Sequence[ModelMessage], preamble: list[str | None]) -> list[JsonObject]:
    system = list(preamble)
    turns: list[JsonObject] = []
    for message in history:
        if isinstance(message, ModelResponse):
            is_own = message.provider == model.provider and message.model_name == model.name
            turns.append(_assistant_turn(message, is_own=is_own))
            continue
        for part in message.parts:
            if isinstance(part, SystemPromptPart):
                system.append(part.content)
            else:
                turns.append(_input_turn(part))
    # Some chat templates allow only one system message, and only at the start.
    if text := "\n\n".join(filter(None, system)):
        turns.insert(0, {"role": "system", "content": text})
    return turns


def _input_turn(part: UserPromptPart | ToolReturnPart | RetryPromptPart) -> JsonObject:
    if isinstance(part, UserPromptPart):
        return {"role": "user", "content": part.content}
    if part.tool_call_id is None:
        return {"role": "user", "content": part.model_response()}
    return {"role": "tool", "tool_call_id": part.tool_call_id, "content": part.model_response()}


def _assistant_turn(response: ModelResponse, *, is_own: bool) -> JsonObject:
    """Reasoning and signatures go back only to the model that they came from, since others refuse them."""
    turn: JsonObject = {"role": "assistant", "content": response.text}
    if calls := response.tool_calls:
        turn["content"] = turn["content"] or None
        turn["tool_calls"] = [_call(call, call.provider_data if is_own else None) for call in calls]
    if not is_own:
        return turn
    for part in response.parts:
        if calls and part.provider_data and isinstance(part, ThinkingPart):
            turn[as_text(part.provider_data.get("field"))] = part.content
    return turn | (response.provider_data or {})


def _call(call: ToolCallPart, signatures: ProviderData | None) -> JsonObject:
    arguments = call.args_as_json()
    if not isinstance(parse(arguments), dict):
        # Hosts parse the history's arguments, and would refuse the request that asks the model to mend them.
        arguments = to_json({"invalid_arguments": arguments}).decode()
    function: JsonObject = {"name": call.tool_name, "arguments": arguments}
    return {"id": call.tool_call_id, "type": "function", "function": function, **(signatures or {})}
