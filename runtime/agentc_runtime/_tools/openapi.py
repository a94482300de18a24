"""Turns the arguments of an OpenAPI operation into a request."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from typing import Literal
from urllib.parse import quote

from pydantic import BaseModel, JsonValue

from agentc_runtime._core.checks import DepsT_contra
from agentc_runtime._tools.http import Http
from agentc_runtime._tools.openapi_styles import Escape, Style, as_pairs, as_text
from agentc_runtime._tools.request import NO_BODY, Fields, Request
from agentc_runtime._tools.urls import Address, escaped

Location = Literal["path", "query", "header", "cookie"]

_BODY = "body"
_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
_percent_encoded: Escape = partial(quote, safe="")


class OperationTool(Http[DepsT_contra]):
    """Sends what `Operation.request` makes."""

    sends_only_given = True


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
    accept: str | None = None

    def request(self, args: BaseModel, server: Address, headers: Mapping[str, str] | None = None) -> Request:
        # A default that was sent would overwrite what a PATCH means to leave alone.
        given: dict[str, JsonValue] = args.model_dump(mode="json", by_alias=True, exclude_unset=True)
        json = given[_BODY] if self.json and _BODY in given else NO_BODY
        own = {"accept": self.accept or "", "content-type": "" if json is NO_BODY else self.json or ""}
        for parameter, value in self._values("header", given):
            own[parameter.name] = as_text(parameter.name, value, parameter.style, parameter.explode, str)
        own["cookie"] = "; ".join(self._pairs("cookie", given))
        return Request(
            self.method,
            self._address(server, given),
            headers={**own, **(headers or {})},
            form=self._form(given.get(_BODY)),
            json=json,
        )

    def _address(self, server: Address, given: dict[str, JsonValue]) -> Address:
        texts = {
            parameter.name: as_text(parameter.name, value, parameter.style, parameter.explode, _percent_encoded)
            for parameter, value in self._values("path", given)
        }
        path = "".join(
            (texts.get(piece) or escaped("")) if index % 2 else quote(piece, safe="/%:@!$&'()*+,;=")
            for index, piece in enumerate(_PLACEHOLDER.split(self.path))
        )
        start, _, fixed_query = server.rest.partition("?")
        query = "&".join(filter(None, [fixed_query, *self._pairs("query", given)]))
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
