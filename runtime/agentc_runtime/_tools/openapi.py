"""Turns the arguments of an OpenAPI operation into a request, and its reply into a result."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from typing import Any, Literal
from urllib.parse import quote, unquote

from pydantic import BaseModel, JsonValue

from agentc_runtime._agent.definition.checks import DepsT_contra
from agentc_runtime._agent.definition.drift import resembles
from agentc_runtime._messages.errors import ToolFailed, Unconfirmed
from agentc_runtime._tools.credentials import Credentials
from agentc_runtime._tools.http import MAX_RESULT_CHARACTERS, Http, Reply
from agentc_runtime._tools.multipart import Multipart
from agentc_runtime._tools.openapi_styles import Escape, Style, as_pairs, as_text
from agentc_runtime._tools.request import NO_BODY, Fields, Request
from agentc_runtime._tools.sending import SAFE_METHODS
from agentc_runtime._tools.urls import Address, escaped
from agentc_runtime._values import json_text
from agentc_runtime._values.codec import Codec, InvalidValue

Location = Literal["path", "query", "header", "cookie"]

_BODY = "body"
_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
_percent_encoded: Escape = partial(quote, safe="")


class OperationTool(Http[DepsT_contra]):
    """Sends what `Operation.request` makes."""

    sends_only_given = True
    results_may_drift = True

    def _held_to(self, returns: Codec[Any], reply: Reply) -> JsonValue:
        """A document often lags behind its service, so a reply that does not fit is passed on as it is."""
        # Classes that all reach each other may be too deep for pydantic to build a validator of.
        with suppress(InvalidValue, RecursionError):
            return reply.fitted(returns)
        for reading in reply.readings:
            if resembles(returns.type, reading):
                return reading
        body = "" if reply.whole is None else json_text.write(reply.secrets.hidden_in(reply.whole))
        said = f"It said: {body[:MAX_RESULT_CHARACTERS]}" if body else "It had no content."
        message = f"The service answered with HTTP {reply.status}, but not as its document describes. {said}"
        raise ToolFailed(message) if reply.method in SAFE_METHODS else Unconfirmed(message)


@dataclass(frozen=True)
class Parameter:
    """`argument` is its name among the tool's arguments, where that differs."""

    name: str
    location: Location
    style: Style
    _: KW_ONLY
    explode: bool = False
    argument: str | None = None


@dataclass(frozen=True)
class Operation:
    """`json` is the media type of a JSON body. `form` makes the body a form, and lists the fields with a style."""

    method: str
    path: str
    _: KW_ONLY
    parameters: Sequence[Parameter] = ()
    json: str | None = None
    form: Sequence[Parameter] | None = None
    multipart: Multipart | None = None
    accept: str | None = None

    def request(
        self,
        args: BaseModel,
        server: Address,
        headers: Mapping[str, str] | None = None,
        *,
        query: Fields = (),
        auth: Credentials | None = None,
    ) -> Request:
        # A default that was sent would overwrite what a PATCH means to leave alone.
        given: dict[str, JsonValue] = args.model_dump(mode="json", by_alias=True, exclude_unset=True)
        json = given[_BODY] if self.json and _BODY in given else NO_BODY
        own = {"accept": self.accept or "", "content-type": "" if json is NO_BODY else self.json or ""}
        for parameter, value in self._values("header", given):
            own[parameter.name] = as_text(parameter.name, value, parameter.style, parameter.explode, str)
        own["cookie"] = "; ".join(self._pairs("cookie", given))
        return Request(
            self.method,
            self._address(server, given, {name for name, _ in query}),
            query=query,
            headers={**own, **(headers or {})},
            form=self._form(given.get(_BODY)),
            json=json,
            parts=self.multipart.parts(given.get(_BODY)) if self.multipart else (),
            auth=auth,
        )

    def _address(self, server: Address, given: dict[str, JsonValue], fixed: set[str]) -> Address:
        texts = {
            parameter.name: as_text(parameter.name, value, parameter.style, parameter.explode, _percent_encoded)
            for parameter, value in self._values("path", given)
        }
        path = "".join(
            (texts.get(piece) or escaped("")) if index % 2 else quote(piece, safe="/%:@!$&'()*+,;=")
            for index, piece in enumerate(_PLACEHOLDER.split(self.path))
        )
        start, _, fixed_query = server.rest.partition("?")
        # The fields of an object become parameters too, and must not replace one that the toolset sets.
        pairs = [pair for pair in self._pairs("query", given) if unquote(pair.partition("=")[0]) not in fixed]
        query = "&".join(filter(None, [fixed_query, *pairs]))
        return replace(server, rest=f"{start.rstrip('/')}{path}?{query}")

    def _form(self, body: JsonValue) -> Fields | None:
        if self.form is None or not isinstance(body, dict):
            return None
        styled = {field.name: field for field in self.form}
        fields: list[tuple[str, str]] = []
        for name, value in body.items():
            # Without a style, a list repeats its name and an object is written as JSON.
            field = styled.get(name) or Parameter(
                name, "query", "json" if isinstance(value, dict) else "form", explode=True
            )
            if value is not None:
                fields += as_pairs(name, value, field.style, field.explode, str)
        return fields

    def _pairs(self, location: Location, given: dict[str, JsonValue]) -> Iterator[str]:
        for parameter, value in self._values(location, given):
            for name, text in as_pairs(parameter.name, value, parameter.style, parameter.explode, _percent_encoded):
                yield f"{name}={text}"

    def _values(self, location: Location, given: dict[str, JsonValue]) -> Iterator[tuple[Parameter, JsonValue]]:
        for parameter in self.parameters:
            value = given.get(parameter.argument or parameter.name)
            if parameter.location == location and value is not None:
                yield parameter, value
