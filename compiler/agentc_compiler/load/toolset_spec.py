"""The keys of a toolset."""

from agentc_compiler.load.mcp_spec import McpSpec
from agentc_compiler.load.sections import Entries, Section, key
from agentc_compiler.load.tool_spec import ToolOptions
from agentc_compiler.load.values import Flag, Items, Pairs, Text


class ToolsetSpec(Section):
    """Many tools at once."""

    exclusive = (("openapi", "mcp"), ("mcp", "base_url"), ("mcp", "headers"))
    habits = {"only": "include", "allowed_tools": "include", "operations": "include", "spec": "openapi"}
    advice = {
        **dict.fromkeys(("command", "args", "env"), "move it under 'mcp'"),
        **dict.fromkeys(
            ToolOptions.model_fields.keys() - {"defer_loading"} | {"prepare"},
            "move it under 'tools', below the name of a tool",
        ),
    }

    openapi: Text | None = key("The path of an OpenAPI 3.0 or 3.1 document.")
    base_url: Text | None = key("The service's address, in place of the document's: a template.")
    headers: Pairs | None = key("Headers for every request to the service, each a template.")
    mcp: McpSpec | None = key("An MCP server.")
    include: Items[Text] | None = key("The tools to offer. The default is all of them.")
    exclude: Items[Text] | None = key("Tools to leave out.")
    prefix: Text | None = key("What to put in front of each tool's name.")
    defer_loading: Flag | None = key("Whether its tools are hidden until the model finds them with search_tools.")
    tools: Entries[ToolOptions] | None = key("Options such as approval, by a tool's name without the prefix.")
