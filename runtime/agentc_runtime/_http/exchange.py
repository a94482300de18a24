"""One attempt at a request, streamed or not. It returns the reply's document or raises a `Failure`."""

import asyncio
import ssl
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Mapping
from contextlib import aclosing, asynccontextmanager, suppress
from typing import cast

import httpx
from pydantic_core import PydanticSerializationError, to_json

from agentc_runtime._http.documents import JsonObject, parse
from agentc_runtime._http.endpoint import Endpoint
from agentc_runtime._http.events import Assembler, EventReader, deliver
from agentc_runtime._http.failures import Failure, reported_failure, status_failure
from agentc_runtime._http.pools import CHECK_PROXY, pool_for

DEFAULT_TIMEOUT = 600.0
MAX_REPLY_BYTES = 32 * 2**20
MAX_STREAM_BYTES = 256 * 2**20
_CONNECT_TIMEOUT = 15.0
_EXTENSIONS = {"timeout": {"connect": _CONNECT_TIMEOUT}}
_LINGER = 0.25


class Exchange:
    """The host has `seconds` for each attempt. `client` is the caller's own, or None for the shared pool."""

    def __init__(self, endpoint: Endpoint, seconds: float, client: object | None) -> None:
        if client is not None and not isinstance(client, httpx.AsyncClient):
            raise TypeError(f"http_client must be an httpx.AsyncClient, not {type(client).__name__}.")
        self.endpoint = endpoint
        self._seconds = seconds
        self._client = client

    async def post(self, body: Mapping[str, object]) -> JsonObject:
        async with self._open(self.endpoint.url, body) as (response, _):
            return await self._read_whole(response)

    async def stream(
        self, body: Mapping[str, object], assembler: Assembler, flush: Callable[[], Awaitable[None]]
    ) -> JsonObject:
        """`flush` waits for the reader, in time that is not the host's."""
        async with self._open(self.endpoint.stream_url, body) as (response, clock):
            if not response.is_success or "json" in response.headers.get("content-type", ""):
                return await self._read_whole(response)
            reader = EventReader()
            async with aclosing(_chunks(response, MAX_STREAM_BYTES)) as chunks:
                async for chunk in chunks:
                    deliver(reader.feed(chunk), assembler)
                    if assembler.ended:
                        clock.reschedule(None)
                        await _await_end(chunks)
                        break
                    await _off_the_clock(flush, clock)
            deliver(reader.close(), assembler)
        await flush()
        return assembler.document()

    @asynccontextmanager
    async def _open(
        self, url: httpx.URL, body: Mapping[str, object]
    ) -> AsyncIterator[tuple[httpx.Response, asyncio.Timeout]]:
        try:
            async with asyncio.timeout(self._seconds) as clock:
                response = await self._send(url, _encode(body))
                try:
                    yield response, clock
                finally:
                    await response.aclose()
        except TimeoutError:
            advice = "Raise model_settings.timeout if it needs longer."
            raise Failure(f"timed out after {self._seconds:g} seconds", transient=True, advice=advice) from None
        except httpx.HTTPStatusError as error:
            # An event hook of the caller's client raised it.
            raise status_failure(error.response, b"", self.endpoint) from None
        except httpx.RequestError as error:
            raise _network_failure(error, self.endpoint) from None

    async def _send(self, url: httpx.URL, content: bytes) -> httpx.Response:
        headers = self.endpoint.headers
        if self._client is None:
            # Given a stream, httpx works out no headers of its own, which is half the cost of a request object.
            request = httpx.Request("POST", url, stream=httpx.ByteStream(content), extensions=_EXTENSIONS)
            request.headers = self.endpoint.headers_for(len(content))
            request.read()
            return await (await pool_for(url)).handle_async_request(request)
        if self._client.is_closed:
            raise Failure("was not asked, as the http_client is closed")
        # A client's default of five seconds is too short for a model, and a redirect would carry the key elsewhere.
        timeout = httpx.Timeout(None, connect=_CONNECT_TIMEOUT)
        request = self._client.build_request("POST", url, headers=headers, content=content, timeout=timeout)
        return await self._client.send(request, stream=True, follow_redirects=False)

    async def _read_whole(self, response: httpx.Response) -> JsonObject:
        content = b"".join([chunk async for chunk in _chunks(response, MAX_REPLY_BYTES)])
        if not response.is_success:
            raise status_failure(response, content, self.endpoint)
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


async def _chunks(response: httpx.Response, limit: int) -> AsyncGenerator[bytes, None]:
    size = 0
    is_raw = not response.is_stream_consumed and not any(
        n.lower() == b"content-encoding" for n, _ in response.headers.raw
    )
    # httpx's layers of decoders and chunkers would cost as much as all the rest of reading a reply.
    source = aiter(cast("httpx.AsyncByteStream", response.stream)) if is_raw else response.aiter_bytes()
    async with aclosing(cast("AsyncGenerator[bytes, None]", source)) as chunks:
        async for chunk in chunks:
            size += len(chunk)
            if size > limit:
                raise Failure(f"sent a reply of more than {limit // 2**20} MiB")
            yield chunk


async def _off_the_clock(wait: Callable[[], Awaitable[None]], clock: asyncio.Timeout) -> None:
    now = asyncio.get_running_loop().time
    left = (clock.when() or 0) - now()
    clock.reschedule(None)
    await wait()
    clock.reschedule(now() + left)


async def _await_end(chunks: AsyncIterator[bytes]) -> None:
    """The reply is complete, but its connection can be used again only if the body is read to its end."""
    with suppress(TimeoutError, httpx.RequestError):
        async with asyncio.timeout(_LINGER):
            async for _ in chunks:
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
