"""The tools that a request declares."""

from collections.abc import Sequence
from dataclasses import replace

from agentc_runtime._catalog import ModelFacts
from agentc_runtime._messages.model import RequestParameters, ToolDefinition
from agentc_runtime._messages.parts import ModelMessage
from agentc_runtime._providers.common import RevealedTools, wants_strict
from agentc_runtime._providers.http_model import Body
from agentc_runtime._providers.schemas import Translation, translate, translate_request

# Later versions search from inside Anthropic's code sandbox, which only some models have.
_WEB_SEARCH = {"type": "web_search_20250305", "name": "web_search"}


def declarations(facts: ModelFacts, parameters: RequestParameters) -> list[Body]:
    # Only so many can be strict: first those that ask for it, then those that the model sees from the start.
    candidates = [tool for tool in parameters.tools if wants_strict(tool, facts)]
    candidates.sort(key=lambda tool: (not tool.strict, tool.visibility == "deferred"))
    schemas, _ = translate_request(facts.dialect, [tool.parameters for tool in candidates], parameters.output_schema)
    served = {tool.name: schema for tool, schema in zip(candidates, schemas, strict=True)}
    tools = [
        _declaration(tool, served.get(tool.name) or translate(tool.parameters, facts.dialect, strict=False))
        for tool in parameters.tools
    ]
    return [*tools, dict(_WEB_SEARCH)] if "web_search" in parameters.native_tools else tools


def with_a_visible_tool(messages: Sequence[ModelMessage], parameters: RequestParameters) -> RequestParameters:
    """A request whose tools are all deferred is refused, so it has the revealed ones as plain tools instead."""
    if parameters.native_tools or any(tool.visibility != "deferred" for tool in parameters.tools):
        return parameters
    reveals = RevealedTools(parameters, "deferred")
    revealed = [tool for message in messages for part in message.parts for tool in reveals.take(part)]
    return replace(parameters, tools=[replace(tool, visibility="visible") for tool in revealed])


def _declaration(tool: ToolDefinition, schema: Translation) -> Body:
    definition: Body = {"name": tool.name, "input_schema": schema.schema}
    if tool.description:
        definition["description"] = tool.description
    if schema.strict:
        definition["strict"] = True
    if tool.visibility == "deferred":
        definition["defer_loading"] = True
    return definition
