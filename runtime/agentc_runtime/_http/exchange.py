"""One attempt at a request, streamed or not. It returns the reply's document or raises a `Failure`."""

import asyncio
import ssl
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from typing import TypeVar

import httpx
from pydantic_core import PydanticSerializationError, to_json

from agentc_runtime._http.documents import JsonObject, parse
from agentc_runtime._http.endpoint import Endpoint
from agentc_runtime._http.events import Assembler, feed_events
from agentc_runtime._http.failures import Failure, reported_failure, status_failure
from agentc_runtime._http.pools import CHECK_PROXY, pool_for
from agentc_runtime._http.replies import HttpxReply, Reply, whole_body
from agentc_runtime._http.transports import CONNECT_TIMEOUT

T = TypeVar("T")

DEFAULT_TIMEOUT = 600.0
MAX_REPLY_BYTES = 32 * 2**20
MAX_STREAM_BYTES = 256 * 2**20
_LINGER = 0.25


class Exchange:
    """The host has `seconds` for each attempt. `client` is the caller's own, or None for the shared pool."""

    def __init__(self, endpoint: Endpoint, seconds: float, client: object | None) -> None:
        if client is not None and not isinstance(client, httpx.AsyncClient):
            raise TypeError(f"http_client must be an httpx.AsyncClient, not {type(client).__name__}.")
        self.endpoint = endpoint
        self._seconds = seconds
        self._client = client
        self.reply_headers: Mapping[str, str] = {}

    def post(self, body: Mapping[str, object]) -> Awaitable[JsonObject]:
        return self._ask(self.endpoint.url, body, self._read_whole)

    async def stream(
        self, body: Mapping[str, object], assembler: Assembler, flush: Callable[[], Awaitable[None]]
    ) -> JsonObject:
        """`flush` waits for the reader, in time that is not the host's."""

        async def read(reply: Reply, clock: asyncio.Timeout) -> JsonObject | None:
            if not 200 <= reply.status < 300 or "json" in reply.headers.get("content-type", ""):
                return await self._read_whole(reply, clock)
            await _read_events(reply, clock, assembler, flush)
            return None

        if (whole := await self._ask(self.endpoint.stream_url, body, read)) is not None:
            return whole
        await flush()
        return assembler.document()

    async def _ask(
        self, url: httpx.URL, body: Mapping[str, object], read: Callable[[Reply, asyncio.Timeout], Awaitable[T]]
    ) -> T:
        try:
            async with asyncio.timeout(self._seconds) as clock:
                reply = await self._send(url, _encode(body))
                self.reply_headers = reply.headers
                try:
                    return await read(reply, clock)
                finally:
                    await reply.aclose()
        except TimeoutError:
            advice = "Raise model_settings.timeout if it needs longer."
            raise Failure(f"timed out after {self._seconds:g} seconds", transient=True, advice=advice) from None
        except httpx.HTTPStatusError as error:
            # An event hook of the caller's client raised it.
            raise status_failure(error.response.status_code, error.response.headers, b"", self.endpoint) from None
        except httpx.RequestError as error:
            raise _network_failure(error, self.endpoint) from None

    async def _send(self, url: httpx.URL, content: bytes) -> Reply:
        headers = await self.endpoint.headers_for(url, content)
        if self._client is None:
            return await (await pool_for(self.endpoint.origin)).send("POST", url, headers, content)
        if self._client.is_closed:
            raise Failure("was not asked, as the http_client is closed")
        # A client's default of five seconds is too short for a model, and a redirect would carry the key elsewhere.
        timeout = httpx.Timeout(None, connect=CONNECT_TIMEOUT)
        request = self._client.build_request("POST", url, headers=headers, content=content, timeout=timeout)
        return HttpxReply(await self._client.send(request, stream=True, follow_redirects=False))

    async def _read_whole(self, reply: Reply, clock: asyncio.Timeout) -> JsonObject:
        if (content := await whole_body(reply, MAX_REPLY_BYTES)) is None:
            raise _too_large(MAX_REPLY_BYTES)
        if not 200 <= reply.status < 300:
            raise status_failure(reply.status, httpx.Headers(reply.raw_headers), content, self.endpoint)
        document = parse(content)
        if not isinstance(document, dict):
            raise Failure("sent a reply that is not a JSON object", content.decode(errors="replace"), transient=True)
        if document.get("error"):
            raise reported_failure(document)
        return document


def _encode(body: Mapping[str, object]) -> bytes:
    try:
        return to_json(body, fallback=dict)
    except (PydanticSerializationError, TypeError) as error:
        raise Failure("was not asked, as the request cannot be written as JSON", str(error)) from None


async def _read_events(
    reply: Reply, clock: asyncio.Timeout, assembler: Assembler, flush: Callable[[], Awaitable[None]]
) -> None:
    reader, size = assembler.reader(), 0
    while piece := await reply.read():
        if (size := size + len(piece)) > MAX_STREAM_BYTES:
            raise _too_large(MAX_STREAM_BYTES)
        feed_events(reader.feed(piece), assembler)
        if assembler.ended:
            clock.reschedule(None)
            await _await_end(reply)
            break
        await _off_the_clock(flush, clock)
    feed_events(reader.close(), assembler)


def _too_large(limit: int) -> Failure:
    return Failure(f"sent a reply of more than {limit // 2**20} MiB")


async def _off_the_clock(wait: Callable[[], Awaitable[None]], clock: asyncio.Timeout) -> None:
    now = asyncio.get_running_loop().time
    left = (clock.when() or 0) - now()
    clock.reschedule(None)
    await wait()
    clock.reschedule(now() + left)


async def _await_end(reply: Reply) -> None:
    """The reply is complete, but its connection can be used again only if the body is read to its end."""
    with suppress(TimeoutError, httpx.RequestError):
        async with asyncio.timeout(_LINGER):
            while await reply.read():
                pass


def _network_failure(error: httpx.RequestError, endpoint: Endpoint) -> Failure:
    if isinstance(error.__cause__, ssl.SSLCertVerificationError):
        advice = "If its certificate comes from a private authority, set SSL_CERT_FILE."
        return Failure("has a certificate that is not trusted", str(error), advice=advice)
    if isinstance(error, httpx.ProxyError):
        return Failure("cannot be reached through the proxy", str(error), transient=True, advice=CHECK_PROXY)
    if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout):
        return Failure("cannot be reached", transient=True, advice=endpoint.if_unreachable)
    return Failure("broke off its reply", str(error), transient=True)
