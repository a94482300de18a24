"""The tools that a request declares, at its start or in its history."""

from collections.abc import Iterable
from typing import cast

from agentc_runtime._catalog import ModelFacts
from agentc_runtime._http.documents import JsonObject, as_objects
from agentc_runtime._messages.model import RequestParameters, ToolDefinition
from agentc_runtime._providers.common import tool_choice, wants_strict
from agentc_runtime._providers.http_model import Body
from agentc_runtime._providers.schemas import translate
from agentc_runtime._providers.schemas.inline import inlined


def tool_fields(facts: ModelFacts, parameters: RequestParameters, items: Iterable[JsonObject]) -> Body:
    tools = [_declaration(facts, tool) for tool in parameters.tools if tool.visibility != "via_history"]
    if "web_search" in parameters.native_tools:
        tools.append({"type": "web_search"})
    if not tools and not any(item.get("type") == "additional_tools" for item in items):
        return {}
    fields: Body = {"tools": tools} if tools else {}
    # A search counts as the call that is required.
    choice = tool_choice(parameters, can_force=bool(tools) and facts.can_force_tool(parameters.settings))
    if choice != "auto":
        fields["tool_choice"] = choice if choice in ("none", "required") else {"type": "function", "name": choice}
    if "parallel_tool_calls" in parameters.settings:
        fields["parallel_tool_calls"] = parameters.settings["parallel_tool_calls"]
    return fields


def add_tools_item(facts: ModelFacts, tools: Iterable[ToolDefinition]) -> JsonObject:
    """The input item from which on the model has these tools."""
    return {"type": "additional_tools", "role": "developer", "tools": [_declaration(facts, tool) for tool in tools]}


def set_namespaces(items: Iterable[JsonObject], parameters: RequestParameters) -> None:
    """A tool that an item added lives in a namespace of its own name, and the host refuses a call that says otherwise.

    The call may be another model's, or the tool may have moved to `tools` since.
    """
    plain = {tool.name for tool in parameters.tools if tool.visibility != "via_history"}
    added: set[object] = set()
    for item in items:
        if item.get("type") == "additional_tools":
            added.update(tool.get("name") for tool in as_objects(item.get("tools")))
        elif item.get("type") == "function_call":
            if item["name"] in added:
                item.setdefault("namespace", item["name"])
            elif item["name"] in plain:
                item.pop("namespace", None)


def _declaration(facts: ModelFacts, tool: ToolDefinition) -> JsonObject:
    arguments = translate(tool.parameters, facts.dialect, strict=wants_strict(tool, facts))
    schema = cast("JsonObject", arguments.schema if facts.reads_definitions else inlined(arguments.schema))
    function: JsonObject = {"type": "function", "name": tool.name, "parameters": schema, "strict": arguments.strict}
    return function | {"description": tool.description} if tool.description else function
