"""From messages and parameters to the body of a request."""

from collections.abc import Mapping, Sequence
from operator import is_
from weakref import WeakKeyDictionary

from agentc_runtime._catalog import ModelFacts
from agentc_runtime._messages.model import ModelSettings, RequestParameters, ToolDefinition
from agentc_runtime._messages.parts import ModelMessage
from agentc_runtime._providers.chat.dialect import Dialect
from agentc_runtime._providers.chat.turns import write_turns
from agentc_runtime._providers.common import cache_key, forces_tool_call, system_text, tool_choice, wants_strict
from agentc_runtime._providers.http_model import Body, HttpModel
from agentc_runtime._providers.schemas import translate
from agentc_runtime._providers.schemas.inline import inlined

JSON_MODE = {"type": "json_object"}

_latest_tools: WeakKeyDictionary[HttpModel, tuple[tuple[object, ...], list[Body]]] = WeakKeyDictionary()


def build_request(
    model: HttpModel, messages: Sequence[ModelMessage], parameters: RequestParameters, dialect: Dialect
) -> Body:
    facts, schema, has_tools = model.facts, parameters.output_schema, bool(parameters.tools)
    settings = _allowing_tools(parameters.settings, facts) if has_tools else parameters.settings
    is_shown = dialect.shows_schema and facts.can_output_natively(has_tools=has_tools)
    system = system_text(messages, parameters, show_schema=not is_shown)
    body: Body = {"model": model.name, "messages": write_turns(model, messages, system, dialect)}
    search: list[Body] = [{"type": dialect.search_tool}] if "web_search" in parameters.native_tools else []
    if has_tools or search:
        body["tools"] = _tools(model, parameters.tools, dialect) + search
        # The model behind the host may not count a search as the call that it has to make.
        can_force = facts.can_force_tool(settings) and (not search or forces_tool_call(parameters))
        if has_tools and (choice := tool_choice(parameters, can_force=can_force)) != "auto":
            is_word = choice in ("none", "required")
            body["tool_choice"] = choice if is_word else {"type": "function", "function": {"name": choice}}
    if schema is not None and (facts.native_with_tools or not has_tools):
        body["response_format"] = _response_format(schema, facts, dialect)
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


def _tools(model: HttpModel, tools: Sequence[ToolDefinition], dialect: Dialect) -> list[Body]:
    """Most requests have the tools of the one before. The result is shared, so never change it."""
    sources, latest = (model.facts, dialect, *tools), _latest_tools.get(model)
    if latest is None or len(latest[0]) != len(sources) or not all(map(is_, latest[0], sources)):
        latest = _latest_tools[model] = sources, [_tool(tool, model.facts, dialect) for tool in tools]
    return latest[1]


def _tool(tool: ToolDefinition, facts: ModelFacts, dialect: Dialect) -> Body:
    translation = translate(
        tool.parameters, facts.dialect, strict=wants_strict(tool, facts), needs_items=dialect.needs_items
    )
    schema = translation.schema if facts.reads_definitions else inlined(translation.schema)
    function: Body = {"name": tool.name, "parameters": schema}
    if tool.description:
        function["description"] = tool.description
    if translation.strict:
        function["strict"] = True
    return {"type": "function", "function": function}


def _response_format(schema: Mapping[str, object], facts: ModelFacts, dialect: Dialect) -> Mapping[str, object]:
    if not facts.native_output:
        return JSON_MODE
    translation = translate(schema, facts.dialect, needs_items=dialect.needs_items)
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
