"""The SDK's two transports, each with what it can add to the news of a failure."""

import os
import shutil
import sysconfig
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import httpx2
from mcp import StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

from agentc_runtime._tools.mcp.privacy import LastWords
from agentc_runtime._tools.mcp.servers import Command, Remote
from agentc_runtime._tools.request import header_values

# No limit on reading, since a tool's own `timeout` says how long it may take.
_TIMEOUT = httpx2.Timeout(30, read=None)
# A message may hold its result twice, escaped, and images that are left out.
_MAX_EVENT_BYTES = 16_000_000


class Stdio:
    def __init__(self, server: Command) -> None:
        self._server = server
        self._stderr = LastWords(server.env.values())

    @asynccontextmanager
    async def streams(self) -> AsyncIterator[Any]:
        server = self._server
        parameters = StdioServerParameters(
            command=_program(server.words[0]), args=server.words[1:], env=dict(server.env), cwd=server.folder
        )
        with self._stderr.open() as stderr:
            async with stdio_client(parameters, stderr) as streams:
                yield streams

    def evidence(self) -> str:
        words = self._stderr.read()
        return f" It wrote:\n{words}" if words else ""


class Http:
    def __init__(self, server: Remote) -> None:
        self._server = server
        self._status = 200

    @asynccontextmanager
    async def streams(self) -> AsyncIterator[Any]:
        headers = [(name.encode(), value.encode()) for name, value in header_values(self._server.headers).items()]
        hooks: dict[str, list[Any]] = {"request": [_hurry_farewell], "response": [self._note]}
        # The SDK follows a redirect only within the origin, so the headers reach no other host.
        async with (
            httpx2.AsyncClient(headers=headers, timeout=_TIMEOUT, event_hooks=hooks) as client,
            streamable_http_client(
                self._server.url,
                http_client=client,
                max_sse_event_size=_MAX_EVENT_BYTES,
                keep_open_on_network_error=True,
            ) as streams,
        ):
            yield streams

    def evidence(self) -> str:
        return f" It answered with HTTP status {self._status}." if self._status >= 300 else ""

    async def _note(self, response: httpx2.Response) -> None:
        if response.request.method == "POST":
            self._status = response.status_code


async def _hurry_farewell(request: httpx2.Request) -> None:
    """A server that does not confirm the end of its session may not hold up the end of the program."""
    if request.method == "DELETE":
        request.extensions["timeout"] = httpx2.Timeout(2).as_dict()


def _program(name: str) -> str:
    """A server that was installed beside agentc is found even if that environment is not on the PATH."""
    if os.sep in name or shutil.which(name):
        return name
    return shutil.which(name, path=sysconfig.get_path("scripts")) or name
