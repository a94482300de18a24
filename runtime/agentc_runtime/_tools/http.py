"""A tool that calls a web service."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import httpx
from pydantic import BaseModel, JsonValue

from agentc_runtime._core import json_text
from agentc_runtime._core.checks import DepsT_contra
from agentc_runtime._core.codec import Codec, InvalidValue
from agentc_runtime._core.context import RunContext
from agentc_runtime._core.errors import ToolFailed
from agentc_runtime._core.history import storable
from agentc_runtime._core.tools import ToolRunner
from agentc_runtime._tools.request import Request
from agentc_runtime._tools.sending import SAFE_METHODS, ServiceError, origin, send, unusable

MAX_RESULT_CHARACTERS = 200_000
_LONGEST_REFUSAL = 2_000


@dataclass(frozen=True)
class _Reply:
    readings: list[JsonValue]
    """What the body may mean, the likeliest first."""
    method: str


class Http(ToolRunner[DepsT_contra]):
    default_timeout = 60.0

    def __init__(self, request: Callable[[RunContext[DepsT_contra], Any], Request], select: str | None = None) -> None:
        self._request = request
        self._select = select

    async def call(self, ctx: RunContext[DepsT_contra], args: BaseModel) -> object:
        run, request = ctx._run, self._request(ctx, args)
        encoded = request.encode()
        if request.method not in SAFE_METHODS:
            encoded.headers.setdefault("idempotency-key", ctx.idempotency_key)
        response = await send(encoded, request.address, run.config.retries.http)
        status = f"HTTP {response.status_code}"
        if not response.is_success:
            # Hidden before it is cut, or the start of a secret would no longer be recognised.
            detail = run.secrets.hidden(response.text.strip())[:_LONGEST_REFUSAL]
            if response.is_client_error:
                raise ToolFailed(f"The service answered with {status}. {detail}".strip())
            raise ServiceError(f"{origin(response.url)} answered with {status}. {detail[:200]}".strip())
        try:
            return _Reply(self._narrowed(_readings(response)), request.method)
        except ValueError as error:
            raise unusable(request.method, str(error)) from None

    def result(self, returned: object, returns: Codec[Any] | None) -> JsonValue:
        assert isinstance(returned, _Reply)
        problems = []
        for reading in returned.readings:
            try:
                result = reading if returns is None else returns.dump(returns.parse(json_text.write(reading)))
            except InvalidValue as error:
                problems.append(f"it is not what the tool declares: {error}"[:_LONGEST_REFUSAL])
                continue
            if len(json_text.write(result)) > MAX_RESULT_CHARACTERS:
                raise unusable(returned.method, f"it is longer than {MAX_RESULT_CHARACTERS:,} characters")
            return result
        raise unusable(returned.method, problems[-1])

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
