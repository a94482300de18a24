"""The runner of an MCP server's tool."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from pydantic import BaseModel, JsonValue
from pydantic_core import to_json

from agentc_runtime._agent.definition.attempts import ATTEMPT
from agentc_runtime._agent.definition.checks import DepsT_contra
from agentc_runtime._agent.definition.context import RunContext
from agentc_runtime._agent.definition.tools import ToolRunner
from agentc_runtime._messages.errors import ToolFailed
from agentc_runtime._tools.mcp.results import Result
from agentc_runtime._tools.mcp.schemas import fingerprint
from agentc_runtime._tools.mcp.servers import McpError, Server, require_sdk, sign_in_secrets
from agentc_runtime._values.codec import Codec, InvalidValue

_LOCK_AGAIN = "Run 'agentc lock', review the change and build again."


class McpTool(ToolRunner[DepsT_contra]):
    """`name` is the server's own for the tool, and `locked` the fingerprint of the schemas that it was built for."""

    default_timeout = 300.0
    sends_only_given = True
    opens_connections = True

    def __init__(self, server: Callable[[RunContext[DepsT_contra]], Server], name: str, *, locked: str) -> None:
        self._server = server
        self._name = name
        self._locked = locked

    def load(self) -> None:
        require_sdk()

    async def call(self, ctx: RunContext[DepsT_contra], args: BaseModel) -> object:
        server = self._server(ctx)
        try:
            return await self._call(server, args)
        finally:
            ctx._run.secrets = ctx._run.secrets.adding(sign_in_secrets(server))

    async def _call(self, server: Server, args: BaseModel) -> Result:
        from agentc_runtime._tools.mcp.pool import connected

        arguments = args.model_dump(mode="json", by_alias=True, exclude_unset=True)
        attempt = ATTEMPT.get()
        attempt.may_have_acted = False
        async with connected(server) as (connection, listing):
            if self._name not in listing:
                raise McpError(f"The {server} no longer has the tool '{self._name}'. {_LOCK_AGAIN}")
            if fingerprint(listing[self._name]) != self._locked:
                raise McpError(f"The {server} has changed the schema of '{self._name}'. {_LOCK_AGAIN}")
            attempt.may_have_acted = self._name not in connection.read_only
            result = await connection.call(self._name, arguments)
        attempt.note = result.note
        return result

    def result(self, returned: object, returns: Codec[Any] | None) -> JsonValue:
        assert isinstance(returned, Result)
        if returns is None:
            return super().result(returned.value, None)
        with suppress(InvalidValue):
            return returns.dump(returns.parse(to_json(returned.value).decode()))
        try:
            return returns.dump(returns.parse(to_json(returned.emptied).decode()))
        except InvalidValue as error:
            raise ToolFailed(f"The tool ran, but its result breaks its own schema: {error}") from None
