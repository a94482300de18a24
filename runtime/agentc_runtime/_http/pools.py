"""Connection pools: one for each event loop and origin, closed when that loop shuts down.

Requests go straight to an httpx transport. A client on top would keep cookies between unrelated runs and log URLs,
which may hold credentials.
"""

import asyncio
import os
import ssl
from collections.abc import AsyncIterator
from functools import cache
from urllib.request import getproxies, proxy_bypass

import aiohttp
import httpx
from httpx_aiohttp import AiohttpTransport

from agentc_runtime._http.failures import Failure

_LIMITS = httpx.Limits(max_connections=None, keepalive_expiry=30)
CHECK_PROXY = "Check HTTP_PROXY, HTTPS_PROXY, ALL_PROXY and NO_PROXY."

# Each entry is used only from its own loop's thread. Its generator is held so that it is not finalised early.
_pools: dict[tuple[asyncio.AbstractEventLoop, str], tuple[httpx.AsyncBaseTransport, AsyncIterator[None]]] = {}


async def pool_for(url: httpx.URL) -> httpx.AsyncBaseTransport:
    key = (asyncio.get_running_loop(), f"{url.scheme}://{url.netloc.decode()}")
    if entry := _pools.get(key):
        return entry[0]
    _forget_closed_loops()
    pool = _new_pool(url)

    async def close_at_shutdown() -> AsyncIterator[None]:
        try:
            yield
        finally:
            _pools.pop(key, None)
            await pool.aclose()

    # Closing its unfinished generators is the only notice that a loop gives of shutting down.
    closer = close_at_shutdown()
    _pools[key] = (pool, closer)
    await anext(closer)
    return pool


def _forget_closed_loops() -> None:
    """A loop that was closed by hand gave no notice, and its sockets are left to the garbage collector."""
    for key in _pools.copy():
        if key[0].is_closed():
            _pools.pop(key, None)


def _new_pool(url: httpx.URL) -> httpx.AsyncBaseTransport:
    try:
        proxy = _proxy_for(url)
    except (ValueError, httpx.InvalidURL):
        raise Failure("is behind a proxy whose address is not valid", advice=CHECK_PROXY) from None
    if url.scheme == "https" or (proxy and proxy.url.scheme == "https"):
        tls = _tls_context(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"))
    else:
        tls = _unused_tls_context()
    if not (proxy and proxy.url.scheme.startswith("socks")):
        return _Transport(verify=tls, limits=_LIMITS, proxy=proxy)
    try:
        return httpx.AsyncHTTPTransport(verify=tls, limits=_LIMITS, proxy=proxy)
    except ImportError:
        raise Failure("is behind a SOCKS proxy", advice="Install httpx[socks] to use it.") from None


def _proxy_for(url: httpx.URL) -> httpx.Proxy | None:
    proxies = getproxies()
    address = proxies.get(url.scheme) or proxies.get("all")
    if not address or proxy_bypass(f"{url.host}:{url.port or (443 if url.scheme == 'https' else 80)}"):
        return None
    return httpx.Proxy(address if "://" in address else f"http://{address}")


@cache
def _tls_context(*variables: str | None) -> ssl.SSLContext:
    """Loading certificates is slow, so it is done once for each value of the variables that httpx reads."""
    try:
        return httpx.create_ssl_context()
    except OSError as error:
        raise Failure("cannot be verified", str(error), advice="Check SSL_CERT_FILE and SSL_CERT_DIR.") from None


@cache
def _unused_tls_context() -> ssl.SSLContext:
    """A transport insists on a context even for plain HTTP. This one trusts nobody, so it costs nothing to make."""
    return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


class _Transport(AiohttpTransport):
    """Corrects the errors of its base, which lets some of aiohttp's through and calls others connection errors."""

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        try:
            return await super().handle_async_request(request)
        except aiohttp.ClientResponseError as error:
            raise httpx.RemoteProtocolError(error.message) from None
        except aiohttp.ClientError as error:
            raise httpx.TransportError(str(error)) from None
        except httpx.ConnectError as error:
            if isinstance(error.__cause__, aiohttp.ClientProxyConnectionError):
                raise httpx.ProxyError(str(error)) from None
            if isinstance(error.__cause__, aiohttp.ClientConnectorError):
                raise
            raise httpx.ReadError(str(error)) from None
