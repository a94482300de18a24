"""The runner of an MCP server's tool."""

from collections.abc import Callable
from typing import Any

from pydantic import BaseModel, JsonValue
from pydantic_core import to_json

from agentc_runtime._core.checks import DepsT_contra
from agentc_runtime._core.codec import Codec, InvalidValue
from agentc_runtime._core.context import RunContext
from agentc_runtime._core.errors import ToolFailed
from agentc_runtime._core.tools import ToolRunner
from agentc_runtime._tools.mcp.schemas import fingerprint
from agentc_runtime._tools.mcp.servers import McpError, Server, require_sdk

_LOCK_AGAIN = "Run 'agentc lock', review the change and build again."


class McpTool(ToolRunner[DepsT_contra]):
    """`name` is the server's own for the tool, and `locked` the fingerprint of the schemas that it was built for."""

    default_timeout = 300.0
    sends_only_given = True

    def __init__(self, server: Callable[[RunContext[DepsT_contra]], Server], name: str, *, locked: str) -> None:
        self._server = server
        self._name = name
        self._locked = locked

    def load(self) -> None:
        require_sdk()

    async def call(self, ctx: RunContext[DepsT_contra], args: BaseModel) -> object:
        from agentc_runtime._tools.mcp.pool import connected

        server, arguments = self._server(ctx), args.model_dump(mode="json", by_alias=True, exclude_unset=True)
        async with connected(server) as (connection, listing):
            if self._name not in listing:
                raise McpError(f"The {server} no longer has the tool '{self._name}'. {_LOCK_AGAIN}")
            if fingerprint(listing[self._name]) != self._locked:
                raise McpError(f"The {server} has changed the schema of '{self._name}'. {_LOCK_AGAIN}")
            return await connection.call(self._name, arguments)

    def result(self, returned: object, returns: Codec[Any] | None) -> JsonValue:
        if returns is None:
            return super().result(returned, None)
        try:
            return returns.dump(returns.parse(to_json(returned).decode()))
        except InvalidValue as error:
            raise ToolFailed(f"The tool ran, but its result breaks its own schema: {error}") from None
