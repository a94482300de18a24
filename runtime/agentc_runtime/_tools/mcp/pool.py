"""Open connections: one for each event loop, server and set of credentials."""

import asyncio
import atexit
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from agentc_runtime._tools.credentials import SignInError
from agentc_runtime._tools.mcp.connection import CLOSE_SECONDS, Connection, Listing
from agentc_runtime._tools.mcp.servers import McpError, Remote, Server

MAX_IDLE = 32
"""Of one loop. Credentials that differ by customer would otherwise leave a process behind for each."""

# The most recently used come last. Each list is used only from its own loop's thread.
_pools: dict[asyncio.AbstractEventLoop, list[Connection]] = {}


@asynccontextmanager
async def connected(server: Server) -> AsyncIterator[tuple[Connection, Listing]]:
    """A connection that has just listed its tools, which shows that it is alive without the risk of a call."""
    if isinstance(server, Remote) and server.auth:
        try:
            await server.auth.header()  # Here, since the SDK would not pass on why it failed.
        except SignInError as error:
            raise McpError(f"The {server} cannot be used: {error}") from None
    connection = _connection_to(server)
    if connection.is_open:
        async with connection.in_use():
            try:
                listing = await connection.tools()
            except McpError:
                pass
            else:
                yield connection, listing
                return
        connection = _connection_to(server)
    async with connection.in_use():
        yield connection, await connection.tools()


def _connection_to(server: Server) -> Connection:
    for loop in _pools.copy():
        if loop.is_closed():
            _pools.pop(loop, None)
    pool = _pools.setdefault(asyncio.get_running_loop(), [])
    connection = next((each for each in pool if each.server == server and each.is_usable), None) or Connection(server)
    pool[:] = [*(each for each in pool if each is not connection and not each.task.done()), connection]
    for idle in [each for each in pool if each.is_usable and not each.users][:-MAX_IDLE]:
        idle.retire()
    return connection


@atexit.register
def _close_forgotten() -> None:
    """A loop that is run by hand may never be shut down."""
    for loop, pool in _pools.copy().items():
        if not (loop.is_closed() or loop.is_running()) and pool:
            for connection in pool:
                connection.retire()
            loop.run_until_complete(asyncio.wait([connection.task for connection in pool], timeout=CLOSE_SECONDS))
