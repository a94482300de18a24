"""What a tool asks of a service, and its form on the wire."""

import re
from base64 import b64encode
from collections.abc import Collection, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from decimal import Decimal
from typing import TypeAlias
from urllib.parse import quote, urlencode

import httpx
from pydantic import BaseModel, JsonValue
from pydantic_core import to_jsonable_python

from agentc_runtime._tools.credentials import Credentials
from agentc_runtime._tools.urls import Address
from agentc_runtime._values import json_text

Fields: TypeAlias = Sequence[tuple[str, object]]
"""Of a query or a form. None is left out, and a list repeats its key."""

Parts: TypeAlias = Sequence[tuple[str, tuple[str | None, bytes, str | None]]]
"""Of a multipart body: each field with its file name, content and media type."""

NO_BODY = object()
_CONTROL = re.compile(r"[\x00-\x1f\x7f\x85\u2028\u2029]")
COMMON_HEADERS = {"accept": "application/json, */*;q=0.5", "accept-encoding": "identity", "user-agent": "agentc"}


@dataclass(frozen=True, repr=False)
class Request:
    method: str
    address: Address
    _: KW_ONLY
    query: Fields = ()
    headers: Mapping[str, str] = field(default_factory=dict)
    """An empty one is left out."""
    form: Fields | None = None
    json: object = NO_BODY
    parts: Parts = ()
    auth: Credentials | None = None

    def encode(self) -> httpx.Request:
        text = self.address.url()
        if query := _encoded(self.query):
            text += ("&" if "?" in text else "?") + query
        url, headers, content = httpx.URL(text), httpx.Headers(COMMON_HEADERS, encoding="utf-8"), None
        if url.userinfo:
            headers["authorization"] = f"Basic {b64encode(f'{url.username}:{url.password}'.encode()).decode()}"
        if self.form is not None:
            headers["content-type"], content = "application/x-www-form-urlencoded", _encoded(self.form)
        elif self.json is not NO_BODY:
            headers["content-type"], content = "application/json", json_text.write(as_json(self.json))
        for name, value in header_values(self.headers).items():
            headers[name] = value
        url = url.copy_with(userinfo=b"")
        request = httpx.Request(self.method, url, headers=headers, content=content, files=self.parts or None)
        request.read()  # So that it can be sent again.
        return request


def header_values(headers: Mapping[str, str]) -> dict[str, str]:
    """Without the empty ones, and with what would end a header's line escaped."""
    return {name: _CONTROL.sub(lambda c: quote(c[0]), text.strip()) for name, text in headers.items() if text.strip()}


def without_nulls(entries: Mapping[str, object], optional: Collection[str]) -> dict[str, object]:
    return {name: value for name, value in entries.items() if value is not None or name not in optional}


def as_json(value: object) -> JsonValue:
    """A decimal becomes a number with the same digits."""
    if isinstance(value, BaseModel):
        return as_json(value.model_dump(by_alias=True))
    if isinstance(value, Mapping):
        return {name: as_json(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(item) for item in value]
    if isinstance(value, Decimal):
        return json_text.WrittenFloat.parse(str(value))
    data: JsonValue = to_jsonable_python(value)
    return data


def as_text(value: JsonValue) -> str:
    return value if isinstance(value, str) else json_text.write(value)


def _encoded(fields: Fields) -> str:
    values = ((name, as_json(value)) for name, value in fields)
    pairs = [(name, item) for name, value in values for item in (value if isinstance(value, list) else [value])]
    return urlencode([(name, as_text(item)) for name, item in pairs if item is not None], quote_via=quote)
