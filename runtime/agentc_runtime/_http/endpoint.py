"""Where a request goes, with which credentials, and how to talk about it without giving them away."""

from base64 import b64encode
from collections import deque
from collections.abc import Awaitable, Callable, Mapping
from typing import TypeAlias

import httpx

from agentc_runtime._messages.secrets import Secrets

_COMMON_HEADERS = {"content-type": "application/json", "accept-encoding": "gzip", "user-agent": "agentc"}
_LONGEST_QUOTE = 500
_TOKENS_REMEMBERED = 16

SignIn: TypeAlias = Callable[[httpx.URL, bytes], Awaitable[tuple[Mapping[str, str], str]]]
"""From a request's address and body to the headers that prove who sends it, and the secret token among them."""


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
        sign_in: SignIn | None = None,
    ) -> None:
        self.url = _at_path(url, path)
        self.stream_url = _at_path(url, stream_path)
        self.origin = origin(url)
        self._headers = _COMMON_HEADERS | _in_lower_case(headers)
        self.if_unreachable = if_unreachable
        self.if_unauthorized = if_unauthorized
        self._secrets = [key, url.password or url.username, *url.params.values()]
        self._sign_in = None if url.userinfo else sign_in
        self._tokens: deque[str] = deque(maxlen=_TOKENS_REMEMBERED)
        if url.userinfo:
            login = b64encode(f"{url.username}:{url.password}".encode()).decode()
            self._headers["authorization"] = f"Basic {login}"
            self._secrets += [login, url.userinfo.decode(), url.username]

    def __repr__(self) -> str:
        return f"Endpoint({self.origin!r})"

    async def headers_for(self, url: httpx.URL, content: bytes) -> Mapping[str, str]:
        """Some credentials expire, and so are asked for at each attempt."""
        if self._sign_in is None:
            return self._headers
        signed, token = await self._sign_in(url, content)
        if token not in self._tokens:
            self._tokens.append(token)
        return self._headers | _in_lower_case(signed)

    def quote(self, text: str) -> str:
        """Text from the host or the network as one short, printable line without credentials."""
        text = Secrets([*self._secrets, *self._tokens]).hidden(text, "***")
        printable = "".join(char if char.isprintable() else " " for char in text[:_LONGEST_QUOTE])
        return " ".join(printable.split()) + ("..." if len(text) > _LONGEST_QUOTE else "")


def origin(url: httpx.URL) -> str:
    return f"{url.scheme}://{url.netloc.decode()}"


def _in_lower_case(headers: Mapping[str, str]) -> dict[str, str]:
    return {name.lower(): value for name, value in headers.items()}


def _at_path(address: httpx.URL, path_and_query: str) -> httpx.URL:
    """The address's own query is kept, and wins over the path's."""
    path, _, query = path_and_query.partition("?")
    url = address.copy_with(path=path, userinfo=b"", fragment=None)
    return url.copy_with(params=httpx.QueryParams(query).merge(url.params)) if query else url
