"""Sending one request. A transport keeps no cookies, follows no redirect and logs no address.

Its errors are httpx's, like those of a caller's own client. After `ConnectError`, `ConnectTimeout` or `ProxyError`,
nothing of the request has left.
"""

import errno
import ssl
from base64 import b64encode
from collections.abc import AsyncIterator, Callable, Mapping
from contextvars import ContextVar
from typing import Any, Protocol

import httpx

from agentc_runtime._http.failures import Failure
from agentc_runtime._http.replies import HttpxReply, Reply
from agentc_runtime._http.tls import certificates_deferred

# On import aiohttp makes two contexts for its other users, which would add a seventh to every start.
with certificates_deferred():
    import aiohttp
    from aiohttp.http import HttpProcessingError
    from yarl import URL

CONNECT_TIMEOUT = 15.0
OUT_OF_FILES = "this program has too many files and connections open"
ALLOW_MORE_FILES = "Allow it more with 'ulimit -n', or do fewer runs at once."
_KEEP_ALIVE = 30.0
_PIECE = 16 * 1024  # Compressed, it can stand for a thousand times as much.

ON_CONNECTED: ContextVar[Callable[[], None] | None] = ContextVar("on_connected", default=None)
"""Until a transport calls it, nothing of the request has left."""


class Transport(Protocol):
    async def send(self, method: str, url: httpx.URL, headers: Mapping[str, str], content: bytes) -> Reply: ...

    async def aclose(self) -> None: ...


class AiohttpTransport(Transport):
    """For the requests to one origin. `is_secure` says whether that is https."""

    def __init__(self, tls: ssl.SSLContext, proxy: httpx.Proxy | None, *, is_secure: bool) -> None:
        self._session = aiohttp.ClientSession(
            connector=_Connector(limit=0, keepalive_timeout=_KEEP_ALIVE, ssl=tls),
            cookie_jar=aiohttp.DummyCookieJar(),
            skip_auto_headers=("User-Agent", "Accept", "Accept-Encoding", "Content-Type"),
            auto_decompress=False,
            timeout=aiohttp.ClientTimeout(connect=CONNECT_TIMEOUT, sock_connect=CONNECT_TIMEOUT),
        )
        # Or aiohttp would send a PUT or DELETE again after a lost connection, whatever `retries.http` allows.
        self._session._retry_connection = False
        self._proxy = str(proxy.url) if proxy else None
        login = proxy and proxy.raw_auth and b64encode(b":".join(proxy.raw_auth)).decode()
        signed_in = {"proxy-authorization": f"Basic {login}"} if login else None
        # A proxy reads a plain request itself. Of a secure one it sees only the opening of the tunnel.
        self._in_request = None if is_secure else signed_in
        self._in_tunnel = signed_in if is_secure else None

    async def send(self, method: str, url: httpx.URL, headers: Mapping[str, str], content: bytes) -> Reply:
        try:
            response = await self._session.request(
                method,
                URL(str(url), encoded=True),
                headers={**headers, **self._in_request} if self._in_request else headers,
                data=content or None,
                allow_redirects=False,
                proxy=self._proxy,
                proxy_headers=self._in_tunnel,
            )
        except aiohttp.ClientError as error:
            raise _translated(error) from error
        reply = _AiohttpReply(response)
        if "content-encoding" not in reply.headers:
            return reply
        return HttpxReply(httpx.Response(reply.status, headers=reply.raw_headers, stream=_Compressed(reply)))

    async def aclose(self) -> None:
        await self._session.close()


class SocksTransport(Transport):
    """aiohttp cannot speak SOCKS."""

    def __init__(self, tls: ssl.SSLContext, proxy: httpx.Proxy) -> None:
        limits = httpx.Limits(max_connections=None, keepalive_expiry=_KEEP_ALIVE)
        try:
            self._pool = httpx.AsyncHTTPTransport(verify=tls, limits=limits, proxy=proxy)
        except ImportError:
            raise Failure("is behind a SOCKS proxy", advice="Install httpx[socks] to use it.") from None

    async def send(self, method: str, url: httpx.URL, headers: Mapping[str, str], content: bytes) -> Reply:
        if on_connected := ON_CONNECTED.get():
            on_connected()  # The moment is not known.
        lines, extensions = httpx.Headers(headers, encoding="utf-8"), {"timeout": {"connect": CONNECT_TIMEOUT}}
        request = httpx.Request(method, url, headers=lines, content=content, extensions=extensions)
        return HttpxReply(await self._pool.handle_async_request(request))

    async def aclose(self) -> None:
        await self._pool.aclose()


def is_out_of_files(error: BaseException | None) -> bool:
    """Whether the cause is that this process can open no more, which is no fault of the other side."""
    if isinstance(error, BaseExceptionGroup):
        return any(map(is_out_of_files, error.exceptions))
    if isinstance(error, OSError) and error.errno in (errno.EMFILE, errno.ENFILE):
        return True
    return error is not None and is_out_of_files(error.__cause__ or error.__context__)


def _translated(error: aiohttp.ClientError) -> Exception:
    match error:
        case aiohttp.ClientConnectorError() if is_out_of_files(error):
            return Failure(f"was not asked, because {OUT_OF_FILES}", transient=True, advice=ALLOW_MORE_FILES)
        case aiohttp.ClientProxyConnectionError() | aiohttp.ClientHttpProxyError():
            return httpx.ProxyError(str(error))
        case aiohttp.ClientConnectorError():
            return httpx.ConnectError(str(error))
        case aiohttp.ConnectionTimeoutError():
            return httpx.ConnectTimeout(str(error))
        case aiohttp.ClientResponseError():
            return httpx.RemoteProtocolError(error.message)
    return httpx.ReadError(str(error))


class _Connector(aiohttp.TCPConnector):
    async def connect(self, *args: Any, **kwargs: Any) -> aiohttp.connector.Connection:
        connection = await super().connect(*args, **kwargs)
        if on_connected := ON_CONNECTED.get():
            on_connected()
        return connection


class _AiohttpReply(Reply):
    def __init__(self, response: aiohttp.ClientResponse) -> None:
        self.status, self.headers, self.raw_headers = response.status, response.headers, response.raw_headers
        self._response = response

    async def read(self) -> bytes:
        try:
            return await self._response.content.read(_PIECE)
        except (aiohttp.ClientError, HttpProcessingError) as error:
            raise httpx.ReadError(str(error)) from error

    async def aclose(self) -> None:
        self._response.release()


class _Compressed(httpx.AsyncByteStream):
    """A body for httpx to decompress."""

    def __init__(self, reply: Reply) -> None:
        self._reply = reply

    async def __aiter__(self) -> AsyncIterator[bytes]:
        while piece := await self._reply.read():
            yield piece

    async def aclose(self) -> None:
        await self._reply.aclose()
