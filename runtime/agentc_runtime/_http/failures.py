"""Why an attempt failed, whether another may succeed, and what to tell the user."""

from dataclasses import dataclass, field

import httpx
from pydantic import JsonValue

from agentc_runtime._http.documents import JsonObject, as_count, as_object, as_objects, as_text, parse
from agentc_runtime._http.endpoint import Endpoint
from agentc_runtime._messages.errors import ModelError, ModelHTTPError, _setup_error

_BILLING_CODES = {
    *("insufficient_quota", "billing_hard_limit_reached", "billing_not_active", "billing_error"),
    *("credit_balance_exhausted", "project_spend_limit_exceeded", "organization_spend_limit_exceeded"),
    *("enforced_spend_limit_reached", "linked_organization_spend_limit_reached"),
}
_TRANSIENT_CODES = {
    *("server_error", "api_error", "overloaded_error", "rate_limit_error", "rate_limit_exceeded"),
    *("server_is_overloaded", "service_unavailable_error", "too_many_requests", "timeout_error"),
}
_NO_CONNECTION = (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError)


@dataclass(eq=False, repr=False)
class Failure(Exception):
    """One failed attempt. `reason` is safe to show; `detail` and `error` are others' words and may hold secrets."""

    reason: str
    detail: str = ""
    transient: bool = False
    advice: str = ""
    status: int | None = None
    headers: httpx.Headers = field(default_factory=httpx.Headers)
    error: JsonObject = field(default_factory=dict)

    def to_error(self, model_id: str, endpoint: Endpoint, attempts: int) -> ModelError:
        message = f"{model_id}: {endpoint.origin} {self.reason}"
        if attempts > 1:
            message += f" ({attempts} attempts)"
        if detail := endpoint.quote(self.detail):
            message += f": {detail}"
        if self.advice:
            message = f"{message.removesuffix('.')}. {self.advice}"
        if isinstance(self.__context__, _NO_CONNECTION):
            return _setup_error(message)
        return ModelError(message) if self.status is None else ModelHTTPError(message, self.status)


def status_failure(status: int, headers: httpx.Headers, content: bytes, endpoint: Endpoint) -> Failure:
    error = _find_error(parse(content))
    transient = _is_transient_status(status)
    if (verdict := headers.get("x-should-retry")) in ("true", "false"):
        transient = verdict == "true"
    return Failure(
        f"answered with HTTP {status}",
        _describe(error) or content.decode(errors="replace"),
        transient=transient and status != 402 and not _codes(error) & _BILLING_CODES,
        advice=endpoint.if_unauthorized if status == 401 else "",
        status=status,
        headers=headers,
        error=error,
    )


def is_error(event: JsonObject) -> bool:
    """Whether an event of a stream says that the reply has failed, in any host's way."""
    if event.get("error") or (event.get("type") or event.get("object")) in ("error", "response.error"):
        return True
    if event.get("choices") or event.get("candidates"):
        return False
    is_complaint = as_text(event.get("message")) or event.get("detail") or event.get("errors")
    kind = as_text(event.get("type"))
    return bool(is_complaint) and (not kind or kind.lower().endswith("error"))


def reported_failure(document: JsonObject) -> Failure:
    """An error inside a reply whose status was a success."""
    error = _find_error(document)
    codes = _codes(error)
    transient = _is_transient_status(as_count(error.get("code"))) or bool(codes & _TRANSIENT_CODES)
    return Failure(
        "reported an error", _describe(error), transient=transient and not codes & _BILLING_CODES, error=error
    )


def incomplete_stream() -> Failure:
    return Failure("ended its stream before the reply was complete", transient=True)


def _is_transient_status(status: int) -> bool:
    return status in (408, 409, 429) or 500 <= status < 600


def _find_error(document: JsonValue) -> JsonObject:
    """Hosts wrap the error in `error`, give just its text there, or leave it bare; some put all that in a list."""
    body = next(iter(as_objects(document)), as_object(document))
    error = body.get("error") or body.get("errors")
    error = error[0] if isinstance(error, list) and error else error
    if isinstance(error, str):
        return {"message": error} | body
    return as_object(error) or body


def _codes(error: JsonObject) -> set[str]:
    """Anthropic gives the cause of a 429 in the details."""
    cause = as_object(error.get("details")).get("error_code")
    return {as_text(error.get("code")), as_text(error.get("type")), as_text(cause)}


def _describe(error: JsonObject) -> str:
    message = error.get("message") or error.get("detail")
    if not message:
        return as_text(error.get("code"))
    # A router's own message says little; what the provider behind it said is in the metadata.
    notes = (as_text(error.get("code")), as_text(as_object(error.get("metadata")).get("raw")))
    return " ".join([str(message), *(f"({note})" for note in notes if note)])
