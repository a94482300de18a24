"""One session with a server."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from contextvars import Context
from typing import TypeAlias

from mcp import Client, ConnectionClosedError, MCPError
from pydantic import JsonValue, ValidationError

from agentc_runtime._core.errors import ToolFailed
from agentc_runtime._tools.mcp.privacy import unrecorded
from agentc_runtime._tools.mcp.results import failure, value_of
from agentc_runtime._tools.mcp.schemas import SCHEMA_KEYS, ordered
from agentc_runtime._tools.mcp.servers import Command, McpError, Server
from agentc_runtime._tools.mcp.transports import Http, Stdio

Listing: TypeAlias = dict[str, dict[str, JsonValue]]
"""By each tool's name, its description and schemas, under the protocol's keys."""

_START_SECONDS = 60
CLOSE_SECONDS = 10
_MAX_PAGES = 100


class Connection:
    """A task of its own holds the session, since the SDK has to leave it in the task that entered it.

    A loop that shuts down cancels that task, which ends the session and the child process.
    """

    def __init__(self, server: Server) -> None:
        self.server = server
        self.users = 0
        self._transport = Stdio(server) if isinstance(server, Command) else Http(server)
        self._client: Client | None = None
        self._problem = "the connection was closed"
        self._settled = asyncio.Event()
        self._retired = False
        # An empty context, so that it keeps nothing of the run that happened to need it first.
        self.task = asyncio.create_task(self._hold(), name="agentc-mcp", context=Context())
        self.task.add_done_callback(lambda _: self._settled.set())

    @property
    def is_usable(self) -> bool:
        return not (self._retired or self.task.done())

    @property
    def is_open(self) -> bool:
        return self._client is not None

    @asynccontextmanager
    async def in_use(self) -> AsyncIterator[None]:
        self.users += 1
        try:
            with unrecorded():
                yield
        finally:
            self.users -= 1
            if self._retired and not self.users:
                self.retire()
                # If the loop shut down now, its cancellation would stop the SDK halfway through ending the child.
                await asyncio.wait([self.task], timeout=CLOSE_SECONDS)

    def retire(self) -> None:
        """Closes it once the calls under way have ended."""
        self._retired = True
        if not self.users and not self.task.cancelling():
            self.task.cancel()

    async def tools(self) -> Listing:
        await self._settled.wait()
        try:
            if self._client:
                return await _list_tools(self._client)
        except asyncio.CancelledError:
            self.retire()  # Listing is quick, so a server that runs into a timeout here is stuck.
            raise
        except Exception as error:
            self._problem = _describe(error)
        self.retire()
        raise McpError(f"The {self.server} cannot be used: {self._problem.rstrip('.')}.{self._transport.evidence()}")

    async def call(self, name: str, arguments: dict[str, JsonValue]) -> JsonValue:
        """Follows `tools`. It is never tried again, since it may have taken effect."""
        assert self._client
        try:
            result = await self._client.call_tool(name, arguments)
        except ConnectionClosedError:
            self.retire()
            raise ToolFailed(
                "The tool's server stopped answering. The call may or may not have taken effect."
            ) from None
        except MCPError as error:
            raise failure(error.message) from None
        except Exception as error:
            raise McpError(f"The {self.server} gave no result: {_describe(error)}.") from None
        return value_of(result)

    async def _hold(self) -> None:
        start = asyncio.timeout(_START_SECONDS)
        try:
            with unrecorded():
                # Results are held to the recorded schema by the tool, not to the server's own by the SDK.
                async with start, Client(self._transport.streams(), cache=None, validate_tool_results=False) as client:
                    start.reschedule(None)
                    self._client = client
                    self._settled.set()
                    await asyncio.Event().wait()
        except Exception as error:
            self._problem = f"it did not answer in {_START_SECONDS} seconds" if start.expired() else _describe(error)


async def _list_tools(client: Client) -> Listing:
    listing: Listing = {}
    cursor = None
    for _ in range(_MAX_PAGES):
        page = await client.list_tools(cursor=cursor)
        for tool in page.tools:
            schemas = zip(SCHEMA_KEYS, (tool.input_schema, tool.output_schema), strict=True)
            listing[tool.name] = {"description": tool.description or tool.title or ""}
            listing[tool.name] |= {key: ordered(schema) for key, schema in schemas if schema is not None}
        if not (cursor := page.next_cursor):
            return listing
    raise McpError(f"its list of tools has more than {_MAX_PAGES} pages")


def _describe(error: BaseException) -> str:
    """Other libraries' messages quote addresses and parts of replies, so most errors give only their kind."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, ConnectionClosedError):
        return f"it cannot be reached ({type(error.__cause__).__name__})" if error.__cause__ else "it stopped"
    if isinstance(error, ValidationError):
        return "its reply does not follow the protocol"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return str(error) if isinstance(error, MCPError | McpError) else type(error).__name__
