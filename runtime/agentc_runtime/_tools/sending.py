"""Getting a service's reply, through retries and redirects."""

import asyncio

import httpx

from agentc_runtime._core.errors import ToolFailed
from agentc_runtime._http.backoff import Backoff, requested_wait
from agentc_runtime._http.failures import Failure
from agentc_runtime._http.pools import pool_for
from agentc_runtime._tools.request import COMMON_HEADERS
from agentc_runtime._tools.urls import Address

MAX_REPLY_BYTES = 8 * 2**20
SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
_IDEMPOTENT = (*SAFE_METHODS, "PUT", "DELETE")
_MOST_REDIRECTS = 5
_LONGEST_WAIT = 30.0
_CONNECT_TIMEOUT = 15.0


class ServiceError(Exception):
    """The service is down or broken, which no model can mend."""


async def send(request: httpx.Request, address: Address, retries: int) -> httpx.Response:
    """The reply, read whole. Raises `ServiceError`, or `ToolFailed` for one that is too large."""
    for _ in range(_MOST_REDIRECTS + 1):
        response = await _with_retries(request, retries if request.method in _IDEMPOTENT else 0)
        if not response.has_redirect_location:
            return response
        request = _redirected(request, response, address)
    raise ServiceError(f"{origin(request.url)} redirected more than {_MOST_REDIRECTS} times")


def unusable(method: str, reason: str) -> ToolFailed:
    done = "" if method in SAFE_METHODS else " The request itself was carried out, so do not repeat it."
    return ToolFailed(f"The service's reply cannot be used: {reason}.{done}")


def origin(url: httpx.URL) -> str:
    return f"{url.scheme}://{url.netloc.decode()}"


async def _with_retries(request: httpx.Request, retries: int) -> httpx.Response:
    failures = 0
    while True:
        failures += 1
        try:
            response = await _attempt(request)
        except ServiceError:
            if failures > retries:
                raise
            wait = None
        else:
            wait = requested_wait(response.headers)
            is_transient = response.status_code in (408, 429) or response.is_server_error
            if failures > retries or not is_transient or (wait or 0) > _LONGEST_WAIT:
                return response
        await asyncio.sleep(Backoff.from_environment().wait(failures) if wait is None else wait)


async def _attempt(request: httpx.Request) -> httpx.Response:
    request.extensions["timeout"] = {"connect": _CONNECT_TIMEOUT}
    try:
        response = await (await pool_for(request.url)).handle_async_request(request)
        try:
            content = await _content(response, request.method)
        finally:
            await response.aclose()
    except Failure as failure:
        reason = f"{failure.reason}. {failure.advice}"
    except (httpx.ConnectError, httpx.ConnectTimeout) as error:
        reason = "has a certificate that is not trusted" if "CERTIFICATE" in str(error) else "cannot be reached"
    except httpx.RequestError:
        reason = "broke off its reply"
    else:
        response.headers.pop("content-encoding", None)
        return httpx.Response(response.status_code, headers=response.headers, content=content, request=request)
    # Raised out here to carry no context, in which a library's words could show the whole address.
    raise ServiceError(f"{origin(request.url)} {reason}")


async def _content(response: httpx.Response, method: str) -> bytes:
    content = bytearray()
    async for chunk in response.aiter_bytes():
        content += chunk
        if len(content) > MAX_REPLY_BYTES:
            raise unusable(method, f"it is larger than {MAX_REPLY_BYTES // 2**20} MiB")
    return bytes(content)


def _redirected(request: httpx.Request, response: httpx.Response, address: Address) -> httpx.Request:
    source, status = request.url, response.status_code
    try:
        target = source.join(response.headers["location"])
    except httpx.InvalidURL:
        raise ServiceError(f"{origin(source)} redirected to an address that is not valid") from None
    if status in (301, 302) and request.method not in ("GET", "HEAD", "POST"):
        status = 307
    method = request.method if status in (307, 308) or request.method == "HEAD" else "GET"
    if origin(target) == origin(source):
        if method == request.method:
            return httpx.Request(method, target, headers=request.headers, content=request.content)
        headers = [(name, value) for name, value in request.headers.raw if not name.lower().startswith(b"content-")]
        return httpx.Request(method, target, headers=headers)
    # Any header, the query and the body may hold a credential, so none of them goes to another host.
    keeps_query = bool(set(source.params.multi_items()) & set(target.params.multi_items()))
    is_plain_fetch = method in ("GET", "HEAD") and not keeps_query and target.scheme in ("https", source.scheme)
    if not is_plain_fetch or not address.allows(target.host):
        raise ServiceError(f"{origin(source)} redirected to {origin(target)}, where this request may not follow")
    return httpx.Request(method, target, headers=COMMON_HEADERS)
