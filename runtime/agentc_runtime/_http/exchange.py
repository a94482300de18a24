"""Sending a request, and sending it again when the failure is likely to pass."""

import asyncio
import ssl
from collections.abc import Awaitable, Callable, Mapping
from typing import TypeVar

import httpx
from pydantic_core import PydanticSerializationError, to_json

from agentc_runtime._http.backoff import LONGEST_REQUESTED_WAIT, Backoff, requested_wait
from agentc_runtime._http.documents import JsonObject, parse
from agentc_runtime._http.endpoint import Endpoint
from agentc_runtime._http.failures import Failure, reported_failure, status_failure
from agentc_runtime._http.pools import CHECK_PROXY, pool_for

DEFAULT_TIMEOUT = 600.0
MAX_REPLY_BYTES = 32 * 2**20
_EXTENSIONS = {"timeout": {"connect": 15.0}}

T = TypeVar("T")


async def with_retries(attempt: Callable[[], Awaitable[T]], *, retries: int, model_id: str, endpoint: Endpoint) -> T:
    """Repeat `attempt` while it raises a transient `Failure`, and turn the last one into a `ModelError`."""
    attempts = 0
    while True:
        attempts += 1
        try:
            return await attempt()
        except Failure as caught:
            failure = caught
        # Errors raised out here carry no context, in which the host's or a library's words could show the key.
        wait = _wait_after(failure, attempts) if attempts <= retries else None
        if wait is None:
            raise failure.to_error(model_id, endpoint, attempts)
        await asyncio.sleep(wait)


def _wait_after(failure: Failure, failures: int) -> float | None:
    if not failure.transient:
        return None
    wait = requested_wait(failure.headers)
    if wait is None:
        return Backoff.from_environment().wait(failures)
    if wait > LONGEST_REQUESTED_WAIT:
        failure.advice = f"It asks for a wait of {wait:.0f} seconds."
        return None
    return wait


async def post_json(endpoint: Endpoint, body: Mapping[str, object], seconds: float) -> JsonObject:
    """Make one attempt, which ends within `seconds`, and return the reply or raise a `Failure`."""
    request = httpx.Request(
        "POST", endpoint.url, headers=endpoint.headers, content=_encode(body), extensions=_EXTENSIONS
    )
    pool = await pool_for(endpoint)
    try:
        async with asyncio.timeout(seconds):
            response = await pool.handle_async_request(request)
            content = await _read(response)
    except TimeoutError:
        advice = "Raise model_settings.timeout if it needs longer."
        raise Failure(f"timed out after {seconds:g} seconds", transient=True, advice=advice) from None
    except httpx.RequestError as error:
        raise _network_failure(error, endpoint) from None

    if not response.is_success:
        raise status_failure(response, content, endpoint)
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


async def _read(response: httpx.Response) -> bytes:
    chunks: list[bytes] = []
    size = 0
    try:
        async for chunk in response.aiter_bytes():
            size += len(chunk)
            if size > MAX_REPLY_BYTES:
                raise Failure(f"sent a reply of more than {MAX_REPLY_BYTES // 2**20} MiB")
            chunks.append(chunk)
    finally:
        await response.aclose()
    return b"".join(chunks)


def _network_failure(error: httpx.RequestError, endpoint: Endpoint) -> Failure:
    if isinstance(error.__cause__, ssl.SSLCertVerificationError):
        advice = "If its certificate comes from a private authority, set SSL_CERT_FILE."
        return Failure("has a certificate that is not trusted", str(error), advice=advice)
    if isinstance(error, httpx.ProxyError):
        return Failure("cannot be reached through the proxy", str(error), transient=True, advice=CHECK_PROXY)
    if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout):
        return Failure("cannot be reached", transient=True, advice=endpoint.if_unreachable)
    return Failure("broke off its reply", str(error), transient=True)
