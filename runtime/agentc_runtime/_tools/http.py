"""A tool that calls a web service."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import httpx
from pydantic import BaseModel, JsonValue

from agentc_runtime._agent.definition.attempts import ATTEMPT
from agentc_runtime._agent.definition.checks import DepsT_contra
from agentc_runtime._agent.definition.context import RunContext
from agentc_runtime._agent.definition.tools import ToolRunner
from agentc_runtime._messages.errors import ToolFailed
from agentc_runtime._messages.history import storable
from agentc_runtime._messages.secrets import Secrets
from agentc_runtime._tools.request import Request
from agentc_runtime._tools.sending import SAFE_METHODS, send, service_error, unusable_reply
from agentc_runtime._values import json_text
from agentc_runtime._values.codec import Codec, InvalidValue

MAX_RESULT_CHARACTERS = 200_000
_LONGEST_REFUSAL = 2_000
_EXPLAINING = re.compile(
    "err|fail|fault|exception|warn|message$|msg|reason|detail$|(^|_)code$|status|success|^ok$", re.IGNORECASE
)


@dataclass(frozen=True)
class Reply:
    readings: list[JsonValue]
    """What the body may mean, the likeliest first."""
    method: str
    status: int
    whole: JsonValue
    """The likeliest reading, before `select`."""
    secrets: Secrets

    def fitted(self, returns: Codec[Any]) -> JsonValue:
        """The first reading that fits. Raises `InvalidValue` if none does."""
        for reading in self.readings[:-1]:
            with suppress(InvalidValue):
                return returns.dump(returns.parse(json_text.write(reading)))
        return returns.dump(returns.parse(json_text.write(self.readings[-1])))


class Http(ToolRunner[DepsT_contra]):
    default_timeout = 60.0
    opens_connections = True

    def __init__(self, request: Callable[[RunContext[DepsT_contra], Any], Request], select: str | None = None) -> None:
        self._request = self.template = request
        self._select = select

    async def call(self, ctx: RunContext[DepsT_contra], args: BaseModel) -> object:
        run, request = ctx._run, self._request(ctx, args)
        encoded = request.encode()
        if request.method not in SAFE_METHODS:
            encoded.headers.setdefault("idempotency-key", ctx.idempotency_key)
        ATTEMPT.get().may_have_acted = False
        response = await _send_signed_in(ctx, request, encoded)
        if not response.is_success:
            # Hidden before it is cut, or the start of a secret would no longer be recognised.
            detail = run.secrets.hidden(response.text.strip())[:_LONGEST_REFUSAL]
            if response.is_client_error:
                raise ToolFailed(f"The service answered with HTTP {response.status_code}. {detail}".strip())
            raise service_error(response, detail[:200])
        readings: list[JsonValue] = []
        try:
            readings = _readings(response)
            return Reply(self._narrowed(readings), request.method, response.status_code, readings[0], run.secrets)
        except ValueError as error:
            # Text that calls itself JSON may well be an error page. Broken JSON may hold data.
            is_prose = b"\0" not in response.content and not response.text.lstrip().startswith(("{", "["))
            said = _explanation(readings[0] if readings else response.text * is_prose, run.secrets)
            raise unusable_reply(request.method, str(error), said) from None

    def result(self, returned: object, returns: Codec[Any] | None) -> JsonValue:
        assert isinstance(returned, Reply)
        result = returned.readings[0] if returns is None else self._held_to(returns, returned)
        if len(json_text.write(result)) > MAX_RESULT_CHARACTERS:
            raise unusable_reply(returned.method, f"it is longer than {MAX_RESULT_CHARACTERS:,} characters")
        return result

    def _held_to(self, returns: Codec[Any], reply: Reply) -> JsonValue:
        try:
            return reply.fitted(returns)
        except InvalidValue as error:
            problem = reply.secrets.hidden(f"it is not what the tool declares: {error}")[:_LONGEST_REFUSAL]
            raise unusable_reply(reply.method, problem, _explanation(reply.whole, reply.secrets)) from None

    def _narrowed(self, readings: list[JsonValue]) -> list[JsonValue]:
        if self._select is None:
            return readings
        import jmespath  # Only tools with a `select` wait for it.

        structures = [reading for reading in readings if isinstance(reading, list | dict)]
        if not structures:
            raise ValueError("it is not a JSON object or list")
        try:
            return [jmespath.search(self._select, structures[0])]
        except (ValueError, TypeError):
            raise ValueError("the tool's 'select' does not apply to it") from None


async def _send_signed_in(ctx: RunContext[object], request: Request, encoded: httpx.Request) -> httpx.Response:
    run, auth = ctx._run, request.auth

    async def send_with(header: str | None) -> httpx.Response:
        if auth and header:
            encoded.headers["authorization"] = header
            run.secrets = run.secrets.adding(auth.secrets())
        return await send(encoded, request.address, run.config.retries.http, run.secrets)

    response = await send_with(first := await auth.header() if auth else None)
    # A refusal has no effect, so even a POST can be sent again.
    if auth and response.status_code == 401 and (renewed := await auth.header(refused=first)) != first:
        return await send_with(renewed)
    return response


def _explanation(body: JsonValue, secrets: Secrets) -> str:
    """What may say why the service refused. Not other data, which `select` or `returns` may be there to withhold."""
    if isinstance(body, dict):
        body = {key: value for key, value in body.items() if _EXPLAINING.search(key)}
    elif isinstance(body, list):
        body = [said for item in body[:5] if isinstance(item, dict) and (said := _explanation(item, secrets))]
    text = body if isinstance(body, str) else json_text.write(secrets.hidden_in(body)) if body else ""
    return secrets.hidden(text.strip())[:_LONGEST_REFUSAL]


def _readings(response: httpx.Response) -> list[JsonValue]:
    media_type = response.headers.get("content-type", "").partition(";")[0].strip().lower()
    if b"\0" in response.content[:1000] and not response.charset_encoding:
        raise ValueError(f"it is {media_type or 'binary data'}, not text")
    text = response.text.removeprefix("\ufeff")
    if not text.strip():
        return [None, ""]
    if media_type.endswith("json"):
        return [_loaded(text)]
    with suppress(ValueError):
        data = _loaded(text)
        return [data, text] if isinstance(data, list | dict) else [text, data]
    return [text]


def _loaded(text: str) -> JsonValue:
    data = json_text.load(text)
    try:
        return storable(data)
    except InvalidValue:
        raise ValueError("its JSON is nested too deeply, or holds broken text") from None
