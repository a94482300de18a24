"""The keys that reach an MCP server."""

import hashlib
import json

from agentc_compiler.spec.auth import AuthSpec
from agentc_compiler.spec.kind import KindKeys
from agentc_compiler.spec.reading.advice import table
from agentc_compiler.spec.reading.sections import Section, key
from agentc_compiler.spec.reading.values import FilledPairs, Items, ReadContext, Template, Text
from agentc_compiler.syntax.nodes import Mapping, Node


class McpSpec(Section):
    """An MCP server: a command to start, or an address."""

    exclusive = (("command", "url"), ("args", "url"), ("env", "url"), ("command", "headers"), ("command", "auth"))
    habits = {"cmd": "command", "arguments": "args"}
    advice = table(
        {
            "type transport": "remove it: 'command' or 'url' says how the server is reached",
            "environment": "write 'env'",
            "include exclude prefix tools": "indent it less, so that it stands beside 'mcp'",
            "timeout": "at the top level of the spec, write 'tool_timeout'",
        }
    )

    command: Text | None = key("The program to start. The project's configuration has to list it.")
    args: Items[Text] | None = key("The words that follow the program's name on a command line.")
    env: FilledPairs | None = key("Environment variables for it, each a template.")
    url: Template | None = key("The address of a server that is already running (streamable HTTP): a template.")
    headers: FilledPairs | None = key("Extra lines of each request, such as Authorization, each a template.")
    auth: AuthSpec | None = key("How to sign in: with oauth2 or basic.")


class McpKeys(KindKeys):
    example = "mcp"
    advice = table({"command args": "move it under 'mcp'"})

    mcp: McpSpec | None = key("Takes the tools of an MCP server: a program or a service that offers tools to models.")

    @classmethod
    def prepare(cls, node: Node, reading: ReadContext) -> Mapping:
        """`auth` may stand beside `mcp`, as it does beside `openapi`."""
        given = super().prepare(node, reading)
        server = given.values.get("mcp")
        if "auth" not in given.keys or not isinstance(server, Mapping) or "auth" in server.keys:
            return given
        values, keys = dict(given.values), dict(given.keys)
        values["mcp"] = Mapping(
            {**server.values, "auth": values.pop("auth")}, {**server.keys, "auth": keys.pop("auth")}, server.span
        )
        return Mapping(values, keys, given.span)

    @classmethod
    def advice_for(cls, name: str, given: Mapping) -> str | None:
        is_for_server = name == "env" and "openapi" not in given.keys
        return "move it under 'mcp'" if is_for_server else super().advice_for(name, given)


def settings_digest(spec: McpSpec) -> str:
    """Changes with the toolset's `mcp` as it is written. The values of deps have no part in it."""
    words = [word.text for word in (spec.command, *(spec.args or ()), spec.url) if word]
    pairs = [group.plain() if group else {} for group in (spec.env, spec.headers)]
    auth = [spec.auth.texts] if spec.auth else []
    return hashlib.sha256(json.dumps([words, pairs, *auth], sort_keys=True).encode()).hexdigest()[:16]
