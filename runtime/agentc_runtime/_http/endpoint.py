"""Where a request goes, with which credentials, and how to talk about it without giving them away."""

import re
from base64 import b64encode
from collections.abc import Mapping
from functools import cached_property
from urllib.parse import quote

import httpx

_COMMON_HEADERS = {"content-type": "application/json", "accept-encoding": "gzip", "user-agent": "agentc"}
_LONGEST_QUOTE = 500
_SHORTEST_REAL_SECRET = 8


class Endpoint:
    """One model at a host. `if_unreachable` and `if_unauthorized` tell the user what to start or set."""

    def __init__(
        self,
        url: httpx.URL,
        headers: Mapping[str, str],
        *,
        path: str,
        stream_path: str,
        key: str,
        if_unreachable: str,
        if_unauthorized: str,
    ) -> None:
        self.url = _at_path(url, path)
        self.stream_url = _at_path(url, stream_path)
        self.origin = f"{url.scheme}://{url.netloc.decode()}"
        self.headers = httpx.Headers({**_COMMON_HEADERS, **headers})
        self.if_unreachable = if_unreachable
        self.if_unauthorized = if_unauthorized
        self._secrets = [key, url.password or url.username, *url.params.values()]
        if url.userinfo:
            login = b64encode(f"{url.username}:{url.password}".encode()).decode()
            self.headers["authorization"] = f"Basic {login}"
            self._secrets += [login, url.userinfo.decode(), url.username]

    def __repr__(self) -> str:
        return f"Endpoint({self.origin!r})"

    def headers_for(self, length: int) -> httpx.Headers:
        """All those of a request with a body of this length."""
        return httpx.Headers([*self._lines, (b"content-length", b"%d" % length)], encoding="ascii")

    @cached_property
    def _lines(self) -> list[tuple[bytes, bytes]]:
        return [(b"host", self.url.netloc), *self.headers.raw]

    def quote(self, text: str) -> str:
        """Text from the host or the network as one short, printable line without credentials."""
        spellings = {form for secret in self._secrets if secret for form in _spellings(secret)}
        for secret in sorted(spellings, key=len, reverse=True):
            if len(secret) >= _SHORTEST_REAL_SECRET:
                text = text.replace(secret, "***")
            else:
                # A placeholder key such as "x" would otherwise eat into ordinary words.
                text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "***", text)
        printable = "".join(char if char.isprintable() else " " for char in text[:_LONGEST_QUOTE])
        return " ".join(printable.split()) + ("..." if len(text) > _LONGEST_QUOTE else "")


def _at_path(address: httpx.URL, path_and_query: str) -> httpx.URL:
    """The address's own query is kept, and wins over the path's."""
    path, _, query = path_and_query.partition("?")
    url = address.copy_with(path=path, userinfo=b"", fragment=None)
    return url.copy_with(params=httpx.QueryParams(query).merge(url.params)) if query else url


def _spellings(secret: str) -> tuple[str, ...]:
    return secret, quote(secret, safe=""), secret.replace("/", r"\/")
