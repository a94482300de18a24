"""One session with a server."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from contextvars import Context
from typing import TypeAlias

from mcp import Client, ConnectionClosedError, MCPError
from mcp.types import REQUEST_TIMEOUT
from pydantic import JsonValue, ValidationError

from agentc_runtime._http.transports import ALLOW_MORE_FILES, OUT_OF_FILES, is_out_of_files
from agentc_runtime._messages.errors import ToolFailed, Unconfirmed
from agentc_runtime._tools.mcp.privacy import without_sdk_telemetry
from agentc_runtime._tools.mcp.results import Result, failure, read_result
from agentc_runtime._tools.mcp.schemas import SCHEMA_KEYS, ordered
from agentc_runtime._tools.mcp.servers import Command, McpError, Server
from agentc_runtime._tools.mcp.transports import Http, NoAnswer, Stdio, was_never_sent

Listing: TypeAlias = dict[str, dict[str, JsonValue]]
"""By each tool's name, its description and schemas, under the protocol's keys."""

_START_SECONDS = 60
CLOSE_SECONDS = 10
_MAX_PAGES = 100
# The SDK reports a reply that it cannot read as if the server had refused the call. Only its words tell them apart.
_UNREADABLE = ("Failed to parse JSON response", "Failed to parse SSE message", "SSE stream", "Unexpected content type")


class Connection:
    """A task of its own holds the session, since the SDK has to leave it in the task that entered it.

    A loop that shuts down cancels that task, which ends the session and the child process.
    """

    def __init__(self, server: Server) -> None:
        self.server = server
        self.users = 0
        self.read_only: set[str] = set()
        """The tools that the server declares to change nothing."""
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
            with without_sdk_telemetry():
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
                listing, self.read_only = await _list_tools(self._client)
                return listing
        except asyncio.CancelledError:
            self.retire()  # Listing is quick, so a server that runs into a timeout here is stuck.
            raise
        except Exception as error:
            self._problem = _describe(error)
        self.retire()
        raise McpError(f"The {self.server} cannot be used: {self._problem.rstrip('.')}.{self._transport.evidence()}")

    async def call(self, name: str, arguments: dict[str, JsonValue]) -> Result:
        """Follows `tools`. It is never tried again, since it may have taken effect."""
        assert self._client
        unanswered = ToolFailed if name in self.read_only else Unconfirmed
        try:
            result = await self._client.call_tool(name, arguments)
        except ConnectionClosedError as error:
            if isinstance(error.__cause__, NoAnswer):
                raise unanswered(str(error.__cause__)) from None
            self.retire()
            if was_never_sent(error.__cause__):
                raise McpError(f"The {self.server} was not called: {_describe(error).rstrip('.')}.") from None
            raise unanswered("The tool's server stopped answering.") from None
        except MCPError as error:
            if error.message.startswith(_UNREADABLE):
                raise unanswered("The reply of the tool's server cannot be read.") from None
            refusal = failure(error.message)
            raise (unanswered(refusal.message) if error.code == REQUEST_TIMEOUT else refusal) from None
        except Exception as error:
            raise McpError(f"The {self.server} gave no result: {_describe(error)}.") from None
        return read_result(result)

    async def _hold(self) -> None:
        start = asyncio.timeout(_START_SECONDS)
        try:
            with without_sdk_telemetry():
                # Results are held to the recorded schema by the tool, not to the server's own by the SDK.
                async with start, Client(self._transport.streams(), cache=None, validate_tool_results=False) as client:
                    start.reschedule(None)
                    self._client = client
                    self._settled.set()
                    await asyncio.Event().wait()
        except Exception as error:
            self._problem = f"it did not answer in {_START_SECONDS} seconds" if start.expired() else _describe(error)


async def _list_tools(client: Client) -> tuple[Listing, set[str]]:
    """With the names of those that are read-only."""
    listing: Listing = {}
    read_only: set[str] = set()
    cursor = None
    for _ in range(_MAX_PAGES):
        page = await client.list_tools(cursor=cursor)
        for tool in page.tools:
            schemas = zip(SCHEMA_KEYS, (tool.input_schema, tool.output_schema), strict=True)
            listing[tool.name] = {"description": tool.description or tool.title or ""}
            listing[tool.name] |= {key: ordered(schema) for key, schema in schemas if schema is not None}
            if tool.annotations and tool.annotations.read_only_hint:
                read_only.add(tool.name)
        if not (cursor := page.next_cursor):
            return listing, read_only
    raise McpError(f"its list of tools has more than {_MAX_PAGES} pages")


def _describe(error: BaseException) -> str:
    """Other libraries' messages quote addresses and parts of replies, so most errors give only their kind."""
    if is_out_of_files(error):
        return f"{OUT_OF_FILES}. {ALLOW_MORE_FILES}"
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, ConnectionClosedError):
        return f"it cannot be reached ({type(error.__cause__).__name__})" if error.__cause__ else "it stopped"
    if isinstance(error, ValidationError):
        return "its reply does not follow the protocol"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return str(error) if isinstance(error, MCPError | McpError) else type(error).__name__
