"""The SDK's two transports, each with what it can add to the news of a failure."""

import asyncio
import json
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import httpx
import httpx2
from mcp import StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

from agentc_runtime._http.backoff import Backoff, requested_wait
from agentc_runtime._tools.credentials import Credentials, SignInError
from agentc_runtime._tools.locations import find_program
from agentc_runtime._tools.mcp.privacy import StderrTail
from agentc_runtime._tools.mcp.servers import Command, Remote
from agentc_runtime._tools.request import header_values
from agentc_runtime._tools.sending import GATEWAY_STATUSES

# No limit on reading, since a tool's own `timeout` says how long it may take.
_TIMEOUT = httpx2.Timeout(30, read=None)
# Calls wait for their turn before their time starts, and must not wait again here.
_LIMITS = httpx2.Limits(max_connections=None, max_keepalive_connections=20)
# A message may hold its result twice, escaped, and images that are left out.
_MAX_EVENT_BYTES = 16_000_000
_RETRIES, _LONGEST_WAIT = 2, 20


class NoAnswer(httpx2.RequestError):
    """A call got an HTTP status that does not say what became of it. The SDK would report a refusal."""


class Stdio:
    def __init__(self, server: Command) -> None:
        self._server = server
        self._stderr = StderrTail(server.env.values())

    @asynccontextmanager
    async def streams(self) -> AsyncIterator[Any]:
        server = self._server
        parameters = StdioServerParameters(
            command=find_program(server.words[0]), args=server.words[1:], env=dict(server.env), cwd=server.folder
        )
        with self._stderr.open() as stderr:
            async with stdio_client(parameters, stderr) as streams:
                yield streams

    def evidence(self) -> str:
        words = self._stderr.read()
        return f" It wrote:\n{words}" if words else ""


class _SignIn(httpx2.Auth):
    """A session outlasts its tokens, so each request takes the present one."""

    def __init__(self, credentials: Credentials) -> None:
        self._credentials = credentials
        self._header = ""

    async def async_auth_flow(self, request: httpx2.Request) -> AsyncGenerator[httpx2.Request, httpx2.Response]:
        if request.method == "DELETE":  # The end of a session is not worth waiting for a token.
            request.headers["authorization"] = self._header
            yield request
            return
        request.headers["authorization"] = self._header = sent = await self._credentials.header()
        if (yield request).status_code != 401:
            return
        try:
            self._header = await self._credentials.header(refused=sent)
        except SignInError:
            return  # The 401 stands, and shows that the call was not carried out.
        if self._header != sent:
            request.headers["authorization"] = self._header
            yield request


class _PatientClient(httpx2.AsyncClient):
    """Asks a busy server again for anything but a call, since only a call can have an effect."""

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        for failures in range(1, _RETRIES + 1):
            response = await super().send(request, **options)
            if response.status_code not in (429, 503) or request.method != "POST":
                return response
            asked = requested_wait(httpx.Headers(response.headers.raw))
            wait = Backoff.from_environment().wait(failures) if asked is None else asked
            if wait > _LONGEST_WAIT or json.loads(await request.aread()).get("method") == "tools/call":
                return response
            await response.aclose()
            await asyncio.sleep(wait)
        return await super().send(request, **options)


class Http:
    def __init__(self, server: Remote) -> None:
        self._server = server
        self._status = 200

    @asynccontextmanager
    async def streams(self) -> AsyncIterator[Any]:
        headers = [(name.encode(), value.encode()) for name, value in header_values(self._server.headers).items()]
        hooks: dict[str, list[Any]] = {"request": [_hurry_farewell], "response": [self._note, _require_answer]}
        auth = _SignIn(self._server.auth) if self._server.auth else None
        # The SDK follows a redirect only within the origin, so the headers reach no other host.
        async with (
            _PatientClient(headers=headers, auth=auth, timeout=_TIMEOUT, limits=_LIMITS, event_hooks=hooks) as client,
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


async def _require_answer(response: httpx2.Response) -> None:
    request, status = response.request, response.status_code
    if request.method != "POST" or not (status in (202, 301, 302, 303) or response.is_server_error):
        return
    if json.loads(await request.aread()).get("method") != "tools/call":
        return
    if status in GATEWAY_STATUSES or b'"jsonrpc"' not in await response.aread():
        raise NoAnswer(f"The call was sent, but HTTP {status} came back in place of a result.")


def was_never_sent(error: BaseException | None) -> bool:
    """A failure to resume a reply, with a GET, is also a failure to connect."""
    return isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout) and error.request.method == "POST"


async def _hurry_farewell(request: httpx2.Request) -> None:
    """A server that does not confirm the end of its session may not hold up the end of the program."""
    if request.method == "DELETE":
        request.extensions["timeout"] = httpx2.Timeout(2).as_dict()
