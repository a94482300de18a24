"""A server's tools, in a form that can be committed."""

import asyncio

from pydantic import JsonValue

from agentc_runtime._messages.secrets import NO_SECRETS
from agentc_runtime._tools.mcp.schemas import fingerprint
from agentc_runtime._tools.mcp.servers import McpError, Server, sign_in_secrets

_SECONDS = 120


async def list_tools(server: Server, deps: object) -> dict[str, dict[str, JsonValue]]:
    """The description and schemas of each tool, by its name, without the secrets in `deps`. Raises `McpError`."""
    from agentc_runtime._tools.mcp.pool import connected

    secrets = NO_SECRETS.including(deps)
    try:
        async with asyncio.timeout(_SECONDS), connected(server) as (_, listing):
            secrets = secrets.adding(sign_in_secrets(server))
            tools = {name: {k: secrets.hidden_in(v) for k, v in tool.items()} for name, tool in listing.items()}
        for name, tool in tools.items():
            if secrets.hidden(name) != name or fingerprint(tool) != fingerprint(listing[name]):
                raise McpError(f"The {server} has the value of a secret dep in the name or schema of '{name}'.")
    except TimeoutError:
        raise McpError(f"The {server} did not list its tools in {_SECONDS} seconds.") from None
    except McpError as error:
        raise secrets.adding(sign_in_secrets(server)).clean(error) from None
    return tools
