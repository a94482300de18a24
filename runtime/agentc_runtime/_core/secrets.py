"""Keeping the values of secret deps out of everything that a run says or stores."""

import json
import re
from base64 import b64encode
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import TypeVar
from urllib.parse import parse_qsl, quote, quote_plus, unquote, urlsplit

from pydantic import BaseModel, JsonValue, SecretStr

from agentc_runtime._core.errors import ModelRetry, ToolFailed
from agentc_runtime._core.messages import FilePart, ModelMessage, ModelRequest, RequestPart, ToolReturnPart
from agentc_runtime._core.model import RequestParameters

ErrorT = TypeVar("ErrorT", bound=BaseException)

MASK = "[secret]"
_SHORTEST_DISTINCT = 8
_SHORTEST_KEY = 16
_ADDRESS = re.compile(r"https?://\S+", re.IGNORECASE)


class Secrets:
    def __init__(self, values: Iterable[str] = ()) -> None:
        self.values = frozenset(filter(None, map(str.strip, values)))

    def __bool__(self) -> bool:
        return bool(self.values)

    def including(self, deps: object) -> "Secrets":
        return Secrets([*self.values, *_secrets_in(deps)])

    def hidden(self, text: str) -> str:
        return self._pattern.sub(MASK, text) if self.values else text

    def found_in(self, text: str) -> set[str]:
        return set(self._pattern.findall(text)) if self.values else set()

    def hidden_in(self, data: JsonValue) -> JsonValue:
        if not self.values:
            return data
        if isinstance(data, dict):
            return {self.hidden(key): self.hidden_in(item) for key, item in data.items()}
        if isinstance(data, list):
            return [self.hidden_in(item) for item in data]
        if isinstance(data, str):
            # An address cannot hold brackets, and `calls` reads a result against its type again.
            return self._pattern.sub(quote(MASK), data) if _ADDRESS.fullmatch(self.hidden(data)) else self.hidden(data)
        return MASK if str(data) in self.values and len(str(data)) >= _SHORTEST_DISTINCT else data

    def hidden_in_messages(self, messages: Iterable[ModelMessage]) -> list[ModelMessage]:
        """Responses stay as they are, because providers sign them."""
        return [ModelRequest([*map(self._part, m.parts)]) if isinstance(m, ModelRequest) else m for m in messages]

    def hidden_in_parameters(self, parameters: RequestParameters) -> RequestParameters:
        tools = [replace(t, description=t.description and self.hidden(t.description)) for t in parameters.tools]
        instructions = parameters.instructions and self.hidden(parameters.instructions)
        return replace(parameters, instructions=instructions, tools=tools)

    def _part(self, part: RequestPart) -> RequestPart:
        if isinstance(part, ToolReturnPart):
            return replace(part, content=self.hidden_in(part.content))
        return part if isinstance(part, FilePart) else replace(part, content=self.hidden(part.content))

    def clean(self, error: ErrorT) -> ErrorT:
        """Hides them in an error and in those behind it. One that still shows a secret is cut off the chain."""
        seen: set[int] = set()
        pending: list[BaseException] = [error] if self.values else []
        while pending:
            current = pending.pop()
            seen.add(id(current))
            self._clean_arguments(current)
            for link in ("__cause__", "__context__"):
                if (behind := getattr(current, link)) is None or id(behind) in seen:
                    continue
                self._clean_arguments(behind)
                if self._shows(behind):
                    setattr(current, link, None)
                else:
                    pending.append(behind)
        return error

    def _clean_arguments(self, error: BaseException) -> None:
        error.args = tuple(self.hidden(item) if isinstance(item, str) else item for item in error.args)
        if isinstance(error, ModelRetry | ToolFailed):
            error.message = self.hidden(error.message)

    def _shows(self, error: BaseException) -> bool:
        if isinstance(error, BaseExceptionGroup) and any(self._shows(self.clean(each)) for each in error.exceptions):
            return True
        return bool(self._pattern.search(f"{error} {error!r} {getattr(error, '__notes__', '')}"))

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        texts = {*self.values, *(part for value in self.values for part in _keys_in_address(value))}
        spellings = sorted({form for text in texts for form in _spellings(text)}, key=len, reverse=True)
        # A short one, such as "x" in a test, would otherwise eat into ordinary words.
        forms = (re.escape(s) if len(s) >= _SHORTEST_DISTINCT else rf"(?<!\w){re.escape(s)}(?!\w)" for s in spellings)
        return re.compile("|".join(forms), re.IGNORECASE)


NO_SECRETS = Secrets()


def _secrets_in(value: object) -> Iterator[str]:
    if isinstance(value, SecretStr):
        yield value.get_secret_value()
    elif isinstance(value, BaseModel):
        yield from _secrets_in(vars(value))
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _secrets_in(item)


def _keys_in_address(secret: str) -> list[str]:
    """A service never sees a secret address whole, so it repeats only these parts. Short ones are ordinary words."""
    try:
        url = urlsplit(secret if _ADDRESS.fullmatch(secret) else "")
    except ValueError:
        return []
    path, login = url.path.rstrip("/"), f"{unquote(url.username or '')}:{unquote(url.password or '')}"
    parts = [path, unquote(path), *path.split("/"), url.query, *(value for _, value in parse_qsl(url.query))]
    keys = [part for part in [*parts, *login.split(":", 1)] if len(part) >= _SHORTEST_KEY]
    return keys if login == ":" else [*keys, login]


def _spellings(secret: str) -> set[str]:
    """The ways in which a service or a library is likely to repeat it."""
    data = secret.encode(errors="replace")
    in_json = {json.dumps(secret)[1:-1], json.dumps(secret, ensure_ascii=False)[1:-1]}
    in_html = secret.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace('"', "&quot;")
    encoded = {quote(data, safe=""), quote(data), quote_plus(data), b64encode(data).decode().rstrip("=")}
    return {secret, repr(secret)[1:-1], in_html, *encoded, *in_json, *(text.replace("/", "\\/") for text in in_json)}
