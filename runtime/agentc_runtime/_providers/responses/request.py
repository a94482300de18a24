"""From messages and parameters to the body of a request."""

from collections.abc import Sequence

from agentc_runtime._catalog import ModelFacts
from agentc_runtime._http.documents import JsonObject
from agentc_runtime._messages.model import Model, RequestParameters
from agentc_runtime._messages.parts import ModelMessage
from agentc_runtime._providers.common import cache_key, system_text
from agentc_runtime._providers.http_model import Body
from agentc_runtime._providers.responses.history import input_items
from agentc_runtime._providers.responses.tools import tool_fields
from agentc_runtime._providers.schemas import translate

_SAMPLING = ("temperature", "top_p")


def build_request(
    model: Model, facts: ModelFacts, messages: Sequence[ModelMessage], parameters: RequestParameters
) -> Body:
    items = input_items(model, facts, messages, parameters)
    body: Body = {"model": model.name, "input": _input(facts, items), "store": False}
    # llama.cpp ignores the format that a request asks for.
    if instructions := system_text(messages, parameters, show_schema=not facts.known):
        if facts.caches_instructions:
            body["instructions"] = instructions
        else:
            body["input"] = [{"role": "developer", "content": instructions}, *items]
    body |= tool_fields(facts, parameters, items)
    if parameters.output_schema is not None:
        output = translate(parameters.output_schema, facts.dialect)
        body["text"] = {
            "format": {"type": "json_schema", "name": "output", "schema": output.schema, "strict": output.strict}
        }
    return body | _settings(facts, parameters) | _reasoning(facts, parameters) | _caching(parameters)


def _input(facts: ModelFacts, items: list[JsonObject]) -> object:
    """llama.cpp turns the text of any item into a list, which some chat templates drop. Bare text stays text."""
    match items:
        case [{"role": "user", "content": str(text)}] if not facts.known:
            return text
    return items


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


def _caching(parameters: RequestParameters) -> Body:
    if "cache" not in parameters.settings:
        return {}
    if not parameters.settings["cache"]:
        # Only marked places are then cached, and none is marked.
        return {"prompt_cache_options": {"mode": "explicit"}}
    return {"prompt_cache_key": cache_key(parameters)}
