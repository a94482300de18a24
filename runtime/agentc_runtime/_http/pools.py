"""Connection pools: one for each event loop and origin, closed when that loop shuts down."""

import asyncio
from collections.abc import AsyncIterator, Callable
from urllib.request import getproxies, proxy_bypass

import httpx

from agentc_runtime._http.endpoint import origin
from agentc_runtime._http.failures import Failure
from agentc_runtime._http.replies import Reply
from agentc_runtime._http.tls import tls_context
from agentc_runtime._http.transports import ON_CONNECTED, AiohttpTransport, SocksTransport, Transport

CHECK_PROXY = "Check HTTP_PROXY, HTTPS_PROXY, ALL_PROXY and NO_PROXY."

# Each entry is used only from its own loop's thread. Its generator is held so that it is not finalised early.
_pools: dict[tuple[asyncio.AbstractEventLoop, str], tuple[Transport, AsyncIterator[None]]] = {}


async def pool_for(origin: str) -> Transport:
    key = (asyncio.get_running_loop(), origin)
    if entry := _pools.get(key):
        return entry[0]
    _forget_closed_loops()
    pool = _new_pool(httpx.URL(origin))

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


async def send_watched(request: httpx.Request, on_connected: Callable[[], None]) -> Reply:
    """Until `on_connected` is called, nothing of the request has left."""
    pool = await pool_for(origin(request.url))
    token = ON_CONNECTED.set(on_connected)
    try:
        return await pool.send(request.method, request.url, dict(request.headers), request.content)
    finally:
        ON_CONNECTED.reset(token)


def _forget_closed_loops() -> None:
    """A loop that was closed by hand gave no notice, and its sockets are left to the garbage collector."""
    for key in _pools.copy():
        if key[0].is_closed():
            _pools.pop(key, None)


def _new_pool(url: httpx.URL) -> Transport:
    try:
        proxy = _proxy_for(url)
    except (ValueError, httpx.InvalidURL):
        raise Failure("is behind a proxy whose address is not valid", advice=CHECK_PROXY) from None
    is_secure = url.scheme == "https"
    tls = tls_context(is_used=is_secure or (proxy is not None and proxy.url.scheme == "https"))
    if proxy and proxy.url.scheme.startswith("socks"):
        return SocksTransport(tls, proxy)
    return AiohttpTransport(tls, proxy, is_secure=is_secure)


def _proxy_for(url: httpx.URL) -> httpx.Proxy | None:
    proxies = getproxies()
    address = proxies.get(url.scheme) or proxies.get("all")
    if not address or proxy_bypass(f"{url.host}:{url.port or (443 if url.scheme == 'https' else 80)}"):
        return None
    return httpx.Proxy(address if "://" in address else f"http://{address}")
