"""Getting a service's reply, through retries and redirects."""

import asyncio
from contextlib import aclosing

import httpx

from agentc_runtime._agent.definition.attempts import ATTEMPT
from agentc_runtime._http.backoff import Backoff, requested_wait
from agentc_runtime._http.endpoint import origin
from agentc_runtime._http.failures import Failure
from agentc_runtime._http.pools import send_watched
from agentc_runtime._http.replies import whole_body
from agentc_runtime._messages.errors import ToolFailed, Unconfirmed
from agentc_runtime._messages.parts import DO_NOT_REPEAT
from agentc_runtime._messages.secrets import Secrets
from agentc_runtime._tools.request import COMMON_HEADERS
from agentc_runtime._tools.urls import Address

MAX_REPLY_BYTES = 8 * 2**20
SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
GATEWAY_STATUSES = (502, 504, 520, 524)
"""A gateway passed the request on, and got no proper answer. The last two are Cloudflare's."""
_IDEMPOTENT = (*SAFE_METHODS, "PUT", "DELETE")
_MOST_REDIRECTS = 5
_LONGEST_WAIT = 30.0
_BROKE_OFF = "broke off its reply"


class ServiceError(Exception):
    """The service is down or broken, which no model can mend."""


async def send(request: httpx.Request, address: Address, retries: int, secrets: Secrets) -> httpx.Response:
    """The reply, read whole.

    Raises `ServiceError`, `ToolFailed` for one that is too large, or `Unconfirmed` if a change may have been made.
    """
    method, handled = request.method, None
    try:
        for _ in range(_MOST_REDIRECTS + 1):
            response = await with_retries(request, retries if request.method in _IDEMPOTENT else 0)
            if not response.has_redirect_location:
                break
            # 307 and 308 ask for the request again. The others are also how a service points to what it has done.
            if method not in SAFE_METHODS and response.status_code not in (307, 308):
                handled = handled or response.status_code
            request = _redirected(request, response, address, secrets)
        else:
            raise ServiceError(f"{origin(request.url)} redirected more than {_MOST_REDIRECTS} times")
    except (ServiceError, ToolFailed) as error:
        if not handled or isinstance(error, Unconfirmed):
            raise
        problem = str(error)
    else:
        if response.is_success or not handled:
            return _confirmed(response, method)
        problem = f"Its target answered with HTTP {response.status_code}"
    raise Unconfirmed(
        f"The service answered with a redirect (HTTP {handled}) that led to no result. {problem.rstrip('.')}."
    )


def _confirmed(response: httpx.Response, method: str) -> httpx.Response:
    status = response.status_code
    if method not in _IDEMPOTENT and status in GATEWAY_STATUSES:
        raise Unconfirmed(f"The request was sent, but a gateway answered with HTTP {status} in place of the service.")
    if method not in SAFE_METHODS and status in (301, 302, 303):
        raise Unconfirmed(f"The service answered with a redirect (HTTP {status}) that has no address.")
    return response


def service_error(response: httpx.Response, detail: str) -> ServiceError:
    message = f"{origin(response.url)} answered with HTTP {response.status_code}. {detail}".strip()
    may_have_acted = response.is_server_error and response.request.method not in _IDEMPOTENT
    return ServiceError(f"{message} {DO_NOT_REPEAT}" if may_have_acted else message)


def unusable_reply(method: str, reason: str, said: str = "") -> ToolFailed:
    """A status of 2xx does not show that a change was made, since some services refuse with one."""
    message = f"The service's reply cannot be used: {reason}.{f' It said: {said}' if said else ''}"
    return ToolFailed(message) if method in SAFE_METHODS else Unconfirmed(message)


async def with_retries(request: httpx.Request, retries: int) -> httpx.Response:
    """Follows no redirect."""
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
    attempt, has_left = ATTEMPT.get(), False

    def note_departure() -> None:
        nonlocal has_left
        has_left = True
        attempt.may_have_acted |= request.method not in SAFE_METHODS

    try:
        async with aclosing(await send_watched(request, note_departure)) as reply:
            content = await whole_body(reply, MAX_REPLY_BYTES)
    except Failure as failure:
        reason = f"{failure.reason}. {failure.advice}"
    except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
        reason = "has a certificate that is not trusted" if "CERTIFICATE" in str(error) else "cannot be reached"
    except httpx.RequestError:
        reason = _BROKE_OFF if has_left else "cannot be reached"
    else:
        if content is None:
            raise unusable_reply(request.method, f"it is larger than {MAX_REPLY_BYTES // 2**20} MiB")
        headers = [(name, value) for name, value in reply.raw_headers if name.lower() != b"content-encoding"]
        return httpx.Response(reply.status, headers=headers, content=content, request=request)
    # Raised out here to carry no context, in which a library's words could show the whole address.
    if reason == _BROKE_OFF and request.method not in _IDEMPOTENT:
        raise Unconfirmed("The request was sent, but the connection was lost before the whole reply came.")
    raise ServiceError(f"{origin(request.url)} {reason}")


def _redirected(request: httpx.Request, response: httpx.Response, address: Address, secrets: Secrets) -> httpx.Request:
    source, status = request.url, response.status_code
    try:
        target = source.join(response.headers["location"])
    except httpx.InvalidURL:
        raise ServiceError(f"{origin(source)} redirected to an address that is not valid") from None
    if status == 302 and request.method == "PATCH":
        # Services mean "done" by it as well as "moved", so neither a GET nor a second PATCH would be right.
        raise ServiceError("A PATCH is not sent a second time")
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
    shows_secret = secrets.found_in(f"{response.headers['location']} {target}")
    if shows_secret or not is_plain_fetch or not address.allows(target.host):
        raise ServiceError(f"{origin(source)} redirected to {origin(target)}, where this request may not follow")
    return httpx.Request(method, target, headers=COMMON_HEADERS)
