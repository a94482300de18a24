"""Keeping the values of secret deps out of everything that a run says or stores."""

import json
import re
from base64 import b64encode, urlsafe_b64encode
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from math import ceil
from typing import TypeVar
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from pydantic import BaseModel, JsonValue, SecretStr

from agentc_runtime._messages.errors import ModelRetry, ToolFailed
from agentc_runtime._messages.model import RequestParameters
from agentc_runtime._messages.parts import FilePart, ModelMessage, ModelRequest, RequestPart, ToolReturnPart
from agentc_runtime._values import escapes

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

    def adding(self, values: Iterable[str]) -> "Secrets":
        more = Secrets([*self.values, *values])
        return self if more.values == self.values else more  # Which keeps its compiled pattern.

    def hidden(self, text: str, mask: str = MASK) -> str:
        if not (spans := self._spans(text)):
            return text
        starts, ends = zip(*spans, strict=True)
        return mask.join(text[start:end] for start, end in zip((0, *ends), (*starts, len(text)), strict=True))

    def found_in(self, text: str) -> set[str]:
        return {text[start:end] for start, end in self._spans(text)}

    def hidden_in(self, data: JsonValue) -> JsonValue:
        if not self.values:
            return data
        if isinstance(data, dict):
            return {self.hidden(key): self.hidden_in(item) for key, item in data.items()}
        if isinstance(data, list):
            return [self.hidden_in(item) for item in data]
        if isinstance(data, str):
            # An address cannot hold brackets, and `calls` reads a result against its type again.
            text = self.hidden(data)
            return self.hidden(data, quote(MASK)) if text != data and _ADDRESS.fullmatch(text) else text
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
            return replace(part, content=self.hidden_in(part.content), note=self.hidden(part.note))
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
        return bool(self._spans(f"{error} {error!r} {getattr(error, '__notes__', '')}"))

    def _spans(self, text: str) -> list[escapes.Span]:
        return escapes.find(self._pattern, text) if self.values else []

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        texts = {*self.values, *(part for value in self.values for part in _keys_in_address(value))}
        spellings = sorted({form for text in texts for form in _spellings(text)}, key=len, reverse=True)
        return re.compile("|".join(map(_expression, spellings)), re.IGNORECASE)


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
    """What to look for in each layer of a text's escapes."""
    data = secret.encode(errors="replace")
    # What looks like an escape in the secret itself is taken off along with the real ones.
    unescaped = filter(str.strip, escapes.unescapings(secret))
    # These are also found after a stray % or backslash, which would swallow their start as an escape.
    usual = quote(data, safe=""), json.dumps(secret)[1:-1], repr(secret)[1:-1]
    # Servers often take a header's bytes for Latin-1, and old ones write addresses in it.
    latin = data.decode("latin-1"), quote(secret, safe="", encoding="latin-1", errors="backslashreplace")
    return {*unescaped, *usual, *latin, *_base64_spellings(data)}


def _base64_spellings(data: bytes) -> Iterator[str]:
    for encode in (b64encode, urlsafe_b64encode):
        yield encode(data).decode().rstrip("=")
        # Inside a longer text, such as `user:secret`, it starts at any of the three bytes of a group.
        # The characters at its ends also depend on its neighbours, so they are left out.
        for offset in range(3) if len(data) >= _SHORTEST_DISTINCT else ():
            start, end = ceil(offset * 8 / 6), (offset + len(data)) * 8 // 6
            yield encode(bytes(offset) + data).decode()[start:end]


def _expression(spelling: str) -> str:
    expression = "[ +]".join(map(re.escape, re.split("[ +]", spelling)))  # A query spells a space as a plus.
    # A short one, such as "x" in a test, would otherwise eat into ordinary words.
    return expression if len(spelling) >= _SHORTEST_DISTINCT else rf"(?<!\w){expression}(?!\w)"
