"""From messages and parameters to the body of a request."""

from collections.abc import Sequence

from agentc_runtime._catalog import ModelFacts
from agentc_runtime._messages.model import Model, ModelSettings, RequestParameters, ToolDefinition
from agentc_runtime._messages.parts import ModelMessage
from agentc_runtime._providers.common import forces_tool_call, system_text, tool_choice, wants_strict
from agentc_runtime._providers.gemini.history import contents
from agentc_runtime._providers.http_model import Body
from agentc_runtime._providers.schemas import Translation, translate

_WEB_SEARCH: Body = {"googleSearch": {}}
_PLAIN_SETTINGS = {"temperature": "temperature", "top_p": "topP", "stop": "stopSequences", "seed": "seed"}


def build_request(
    model: Model, facts: ModelFacts, messages: Sequence[ModelMessage], parameters: RequestParameters
) -> Body:
    body: Body = {"contents": contents(model, messages), "store": False}
    config = _generation_config(facts, parameters.settings)
    output = None if parameters.output_schema is None else translate(parameters.output_schema, facts.dialect)
    # The host refuses a format for the text of a reply that has to be a call.
    can_format = facts.can_output_natively(has_tools=bool(parameters.tools)) and not forces_tool_call(parameters)
    if output and output.strict and can_format:
        config |= {"responseMimeType": "application/json", "responseJsonSchema": output.schema}
    if instructions := system_text(messages, parameters, show_schema="responseJsonSchema" not in config):
        body["systemInstruction"] = {"parts": [{"text": instructions}]}
    if parameters.tools:
        body |= _tools(facts, parameters)
    elif "web_search" in parameters.native_tools:
        body["tools"] = [_WEB_SEARCH]
    if config:
        body["generationConfig"] = config
    if parameters.settings.get("cache") is False:
        # The host caches the start of a prompt unless it is told not to.
        body["cacheControl"] = {"mode": "OFF"}
    return body


def _tools(facts: ModelFacts, parameters: RequestParameters) -> Body:
    schemas = [translate(tool.parameters, facts.dialect, strict=wants_strict(tool, facts)) for tool in parameters.tools]
    tools: list[Body] = [{"functionDeclarations": list(map(_declaration, parameters.tools, schemas))}]
    # Strictness is one switch for all tools.
    is_strict = any(tool.strict for tool in parameters.tools) or all(schema.strict for schema in schemas)
    choice = tool_choice(parameters, can_force=facts.can_force_tool(parameters.settings))
    if "web_search" in parameters.native_tools and not forces_tool_call(parameters):
        if choice == "none":
            return {"tools": [_WEB_SEARCH]}
        # ANY allows nothing but function calls, so it would rule out a search. Without a mode, the host chooses.
        calling = {"functionCallingConfig": {"mode": "VALIDATED"}} if is_strict else {}
        return {"tools": [*tools, _WEB_SEARCH], "toolConfig": {**calling, "includeServerSideToolInvocations": True}}
    mode = {"auto": "VALIDATED" if is_strict else "AUTO", "none": "NONE", "required": "ANY"}.get(choice)
    config: Body = {"mode": mode} if mode else {"mode": "ANY", "allowedFunctionNames": [choice]}
    return {"tools": tools, "toolConfig": {"functionCallingConfig": config}}


def _declaration(tool: ToolDefinition, arguments: Translation) -> Body:
    return {"name": tool.name, "description": tool.description or "", "parametersJsonSchema": arguments.schema}


def _generation_config(facts: ModelFacts, settings: ModelSettings) -> Body:
    sent = _PLAIN_SETTINGS.keys() - facts.rejected_settings(settings)
    config: Body = {_PLAIN_SETTINGS[name]: value for name, value in settings.items() if name in sent}
    if (limit := facts.max_tokens(settings)) is not None:
        config["maxOutputTokens"] = limit
    if (amount := facts.spell_thinking(settings)) is not None:
        field = "thinkingBudget" if facts.thinking_style == "budget" else "thinkingLevel"
        config["thinkingConfig"] = {field: amount, "includeThoughts": settings.get("thinking") != "off"}
    return config
