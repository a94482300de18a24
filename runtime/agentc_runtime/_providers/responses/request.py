"""From messages and parameters to the body of a request."""

import zlib
from collections.abc import Sequence

from pydantic_core import to_json

from agentc_runtime._catalog import ModelFacts
from agentc_runtime._core.messages import ModelMessage, SystemPromptPart
from agentc_runtime._core.model import Model, RequestParameters, ToolDefinition
from agentc_runtime._providers.hosted import Body
from agentc_runtime._providers.responses.history import input_items
from agentc_runtime._providers.schemas import translate

_SAMPLING = ("temperature", "top_p")


def build_request(
    model: Model, facts: ModelFacts, messages: Sequence[ModelMessage], parameters: RequestParameters
) -> Body:
    body: Body = {"model": model.name, "input": _input(model, facts, messages), "store": False}
    if instructions := _instructions(facts, messages, parameters):
        body["instructions"] = instructions
    if parameters.tools:
        body |= _tools(facts, parameters)
    if parameters.output_schema is not None:
        output = translate(parameters.output_schema, facts.dialect)
        body["text"] = {
            "format": {"type": "json_schema", "name": "output", "schema": output.schema, "strict": output.strict}
        }
    return body | _settings(facts, parameters) | _reasoning(facts, parameters) | _caching(instructions, parameters)


def _input(model: Model, facts: ModelFacts, messages: Sequence[ModelMessage]) -> object:
    """llama.cpp turns the text of any item into a list, which some chat templates drop. Bare text stays text."""
    match items := input_items(model, messages):
        case [{"role": "user", "content": str(text)}] if not facts.known:
            return text
    return items


def _instructions(facts: ModelFacts, messages: Sequence[ModelMessage], parameters: RequestParameters) -> str:
    """Some chat templates allow only one system message, so system prompts are joined to the instructions."""
    texts = [parameters.instructions]
    if parameters.output_schema is not None and not facts.known:
        # llama.cpp ignores the format that a request asks for.
        shown = to_json(parameters.output_schema, fallback=dict).decode()
        texts.append(f"Give your final answer as JSON that satisfies this JSON Schema, and nothing else:\n{shown}")
    texts += [part.content for message in messages for part in message.parts if isinstance(part, SystemPromptPart)]
    return "\n\n".join(filter(None, texts))


def _tools(facts: ModelFacts, parameters: RequestParameters) -> Body:
    fields: Body = {"tools": [_tool(facts, tool) for tool in parameters.tools]}
    if parameters.require_tool_call and facts.can_force_tool(parameters.settings):
        fields["tool_choice"] = "required"
    if "parallel_tool_calls" in parameters.settings:
        fields["parallel_tool_calls"] = parameters.settings["parallel_tool_calls"]
    return fields


def _tool(facts: ModelFacts, tool: ToolDefinition) -> Body:
    arguments = translate(tool.parameters, facts.dialect, strict=facts.strict)
    function: Body = {"type": "function", "name": tool.name, "parameters": arguments.schema, "strict": arguments.strict}
    return function | {"description": tool.description} if tool.description else function


def _settings(facts: ModelFacts, parameters: RequestParameters) -> Body:
    settings = parameters.settings
    rejected = facts.rejected_settings(settings)
    fields: Body = {name: value for name, value in settings.items() if name in _SAMPLING and name not in rejected}
    if (limit := facts.max_tokens(settings)) is not None:
        fields["max_output_tokens"] = limit
    return fields


def _reasoning(facts: ModelFacts, parameters: RequestParameters) -> Body:
    if facts.thinking_style is None:
        return {}
    fields: Body = {"include": ["reasoning.encrypted_content"]}
    if (effort := facts.spell_thinking(parameters.settings)) is not None:
        summary = {} if parameters.settings.get("thinking") == "off" else {"summary": "auto"}
        fields["reasoning"] = {"effort": effort, **summary}
    return fields


def _caching(instructions: str, parameters: RequestParameters) -> Body:
    if "cache" not in parameters.settings:
        return {}
    if not parameters.settings["cache"]:
        # Only marked places are then cached, and none is marked.
        return {"prompt_cache_options": {"mode": "explicit"}}
    # Requests with the same key are routed to the same cache, so it stands for how they begin.
    opening = ascii((instructions, [tool.name for tool in parameters.tools]))
    return {"prompt_cache_key": f"agentc-{zlib.crc32(opening.encode()):08x}"}
