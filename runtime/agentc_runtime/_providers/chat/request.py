"""From messages and parameters to the body of a request."""

from collections.abc import Mapping, Sequence

from agentc_runtime._catalog import ModelFacts
from agentc_runtime._core.messages import ModelMessage
from agentc_runtime._core.model import ModelSettings, RequestParameters, ToolDefinition
from agentc_runtime._providers.chat.dialect import Dialect
from agentc_runtime._providers.chat.turns import write_turns
from agentc_runtime._providers.common import cache_key, system_text, wants_strict
from agentc_runtime._providers.hosted import Body, HostedModel
from agentc_runtime._providers.schemas import translate

JSON_MODE = {"type": "json_object"}


def build_request(
    model: HostedModel, messages: Sequence[ModelMessage], parameters: RequestParameters, dialect: Dialect
) -> Body:
    facts, schema, has_tools = model.facts, parameters.output_schema, bool(parameters.tools)
    settings = _allowing_tools(parameters.settings, facts) if has_tools else parameters.settings
    is_shown = dialect.shows_schema and facts.can_output_natively(has_tools=has_tools)
    system = system_text(messages, parameters, show_schema=not is_shown)
    body: Body = {"model": model.name, "messages": write_turns(model, messages, system, dialect)}
    search = [{"type": dialect.search_tool}] if "web_search" in parameters.native_tools else []
    if has_tools or search:
        body["tools"] = [*(_tool(tool, facts) for tool in parameters.tools), *search]
        # The model behind the host may not count a search as the call that it has to make.
        if parameters.require_tool_call and facts.can_force_tool(settings) and not search:
            body["tool_choice"] = "required"
    if schema is not None and (facts.native_with_tools or not has_tools):
        body["response_format"] = _response_format(schema, facts)
    if settings:
        body |= _settings(settings, facts, dialect, has_tools=has_tools)
    if settings.get("cache"):
        body |= _caching(parameters, dialect)
    return body


def _allowing_tools(settings: ModelSettings, facts: ModelFacts) -> ModelSettings:
    """Some models think unless told not to, and then refuse tools on this protocol."""
    if "thinking" in settings or facts.can_use_tools(settings) or "off" not in facts.thinking_levels:
        return settings
    return settings | {"thinking": "off"}


def _tool(tool: ToolDefinition, facts: ModelFacts) -> Body:
    translation = translate(tool.parameters, facts.dialect, strict=wants_strict(tool, facts))
    function: Body = {"name": tool.name, "parameters": translation.schema}
    if tool.description:
        function["description"] = tool.description
    if translation.strict:
        function["strict"] = True
    return {"type": "function", "function": function}


def _response_format(schema: Mapping[str, object], facts: ModelFacts) -> Mapping[str, object]:
    if not facts.native_output:
        return JSON_MODE
    translation = translate(schema, facts.dialect)
    strictness = {"strict": True} if translation.strict else {}
    return {"type": "json_schema", "json_schema": {"name": "output", "schema": translation.schema, **strictness}}


def _settings(settings: ModelSettings, facts: ModelFacts, dialect: Dialect, *, has_tools: bool) -> Body:
    names = {"temperature": "temperature", "top_p": "top_p", "stop": "stop", "seed": dialect.seed}
    if has_tools:
        names["parallel_tool_calls"] = "parallel_tool_calls"
    rejected = facts.rejected_settings(settings)
    fields: Body = {names[name]: value for name, value in settings.items() if name in names and name not in rejected}
    if (limit := facts.max_tokens(settings)) is not None:
        fields[dialect.token_limit] = limit
    if (effort := facts.spell_thinking(settings)) is not None:
        fields |= _thinking(effort, dialect, is_on=facts.is_thinking(settings))
    return fields


def _thinking(effort: str | int, dialect: Dialect, *, is_on: bool) -> Body:
    match dialect.thinking:
        case "reasoning_effort":
            return {"reasoning_effort": effort}
        case "reasoning":
            return {"reasoning": {"effort": effort}}
        case "switch":
            if is_on:
                return {"thinking": {"type": "enabled"}, "reasoning_effort": effort}
            return {"thinking": {"type": "disabled"}}


def _caching(parameters: RequestParameters, dialect: Dialect) -> Body:
    match dialect.cache:
        case "prompt_cache_key":
            return {"prompt_cache_key": cache_key(parameters)}
        case "cache_control":
            return {"cache_control": {"type": "ephemeral"}}
        case None:
            return {}
