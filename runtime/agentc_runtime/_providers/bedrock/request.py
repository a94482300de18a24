"""The body of a request. Converse has the turns and the limits of Messages, so it is that request in other words."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from pydantic_core import to_json

from agentc_runtime._catalog import ModelFacts
from agentc_runtime._http.documents import JsonObject, as_object, as_objects
from agentc_runtime._messages.model import Model, RequestParameters
from agentc_runtime._messages.parts import ModelMessage
from agentc_runtime._providers.anthropic import request as messages_protocol
from agentc_runtime._providers.bedrock.history import converse_turns
from agentc_runtime._providers.http_model import Body

_SETTINGS = {
    "max_tokens": "maxTokens",
    "temperature": "temperature",
    "top_p": "topP",
    "stop_sequences": "stopSequences",
}
_CACHE_POINT: JsonObject = {"cachePoint": {"type": "default"}}


def build_request(
    model: Model, facts: ModelFacts, messages: Sequence[ModelMessage], parameters: RequestParameters
) -> Body:
    if parameters.settings.get("tool_choice") == "none":  # Converse has no such choice.
        parameters = replace(parameters, tools=[])
    source = cast("JsonObject", messages_protocol.build_request(model, facts, messages, parameters))
    is_claude, is_nova = "anthropic.claude" in model.name, "amazon.nova" in model.name
    system: list[JsonObject] = [{"text": block["text"]} for block in as_objects(source.get("system"))]
    tools = [_tool(tool) for tool in as_objects(source.get("tools"))]
    turns = converse_turns(as_objects(source["messages"]), has_tools=bool(tools), has_status=is_claude or is_nova)
    # Other families refuse a cache point. An ARN may stand for any, so there the spec is believed.
    if parameters.settings.get("cache") and (is_claude or is_nova or model.name.startswith("arn:")):
        turns[-1][1].append(_CACHE_POINT)
        if opening := system or (tools if is_claude else []):
            opening.append(_CACHE_POINT)
    model_fields, output_config = _thinking(model.name, source)
    if output := as_object(as_object(source.get("output_config")).get("format")):
        schema = {"name": "output", "schema": to_json(output["schema"], fallback=dict).decode()}
        output_config["textFormat"] = {"type": "json_schema", "structure": {"jsonSchema": schema}}
    body: Body = {
        "messages": [{"role": role, "content": blocks} for role, blocks in turns],
        "system": system,
        "inferenceConfig": {ours: source[name] for name, ours in _SETTINGS.items() if source.get(name) is not None},
        "toolConfig": tools and {"tools": tools, **_tool_choice(as_object(source.get("tool_choice")))},
        "outputConfig": output_config,
        "additionalModelRequestFields": model_fields,
    }
    return {name: value for name, value in body.items() if value}


def _tool(tool: JsonObject) -> JsonObject:
    spec = {name: tool[name] for name in ("name", "description", "strict") if name in tool}
    return {"toolSpec": spec | {"inputSchema": {"json": tool["input_schema"]}}}


def _tool_choice(choice: JsonObject) -> Body:
    if choice.get("type") == "tool":
        return {"toolChoice": {"tool": {"name": choice["name"]}}}
    return {"toolChoice": {"any": {}}} if choice.get("type") == "any" else {}


def _thinking(name: str, source: JsonObject) -> tuple[Body, Body]:
    """The fields in the model's own words, and those of `outputConfig`."""
    effort = as_object(source.get("output_config")).get("effort")
    if "anthropic.claude" in name and "thinking" in source:
        return {"thinking": source["thinking"]}, {"effort": effort} if effort else {}
    if not effort:
        return {}, {}
    if "amazon.nova" in name:
        return {"reasoningConfig": {"type": "enabled", "maxReasoningEffort": effort}}, {}
    if "openai.gpt-oss" in name:
        return {"reasoning_effort": effort}, {}
    return ({"reasoning": {"effort": effort}}, {}) if "openai.gpt-" in name else ({}, {"effort": effort})
