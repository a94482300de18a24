"""The keys that reach an MCP server."""

from agentc_compiler.load.sections import Section, key
from agentc_compiler.load.values import Items, Pairs, Text


class McpSpec(Section):
    """An MCP server: a command to start, or an address."""

    exclusive = (("command", "url"), ("args", "url"), ("env", "url"), ("command", "headers"))

    command: Text | None = key("The program to start. The project's configuration has to list it.")
    args: Items[Text] | None = key("Its arguments.")
    env: Pairs | None = key("Environment variables for it, each a template.")
    url: Text | None = key("The address of a server that speaks streamable HTTP: a template.")
    headers: Pairs | None = key("Headers for it, each a template.")
