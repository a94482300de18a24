"""Signing in to a service, with a password or with OAuth 2's client credentials."""

import asyncio
import re
import threading
import time
from base64 import b64encode
from collections import OrderedDict, deque
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field
from urllib.parse import quote, urlencode

import httpx

from agentc_runtime._agent.definition.attempts import ATTEMPT, Attempt
from agentc_runtime._http.documents import as_object, as_text, parse
from agentc_runtime._http.endpoint import origin
from agentc_runtime._messages.errors import ToolFailed
from agentc_runtime._messages.secrets import Secrets
from agentc_runtime._tools.credentials import Credentials, SignInError
from agentc_runtime._tools.request import COMMON_HEADERS
from agentc_runtime._tools.sending import ServiceError, with_retries

_RETRIES = 2
_SECONDS = 30
_LONGEST_MARGIN = 60.0
_MOST_CLIENTS = 4096
_TOKEN = re.compile(r"[!-~]+")


@dataclass(frozen=True, repr=False)
class Basic(Credentials):
    user: str
    password: str

    async def header(self, refused: str | None = None) -> str:
        return f"Basic {_encoded(self.user, self.password)}"

    def secrets(self) -> list[str]:
        return [_encoded(self.user, self.password), self.password]


@dataclass(frozen=True, repr=False)
class _Token:
    header: str
    renew_at: float


@dataclass(repr=False)
class _Client:
    """What all runs with the same credentials share, whatever their thread or event loop."""

    fetch: Future[_Token | str | None] | None = None
    """The latest. It gives text if it failed, and None if its run was cancelled."""
    tokens: deque[str] = field(default_factory=lambda: deque(maxlen=8))

    def needs_fetch(self, refused: str | None) -> bool:
        if self.fetch is None or not self.fetch.done():
            return self.fetch is None
        token = self.fetch.result()
        return not isinstance(token, _Token) or token.header == refused or time.time() >= token.renew_at


_lock = threading.Lock()
_clients: OrderedDict[tuple[str, ...], _Client] = OrderedDict()


@dataclass(frozen=True, repr=False)
class OAuth2(Credentials):
    token_url: str
    client_id: str
    client_secret: str
    _: KW_ONLY
    scopes: Sequence[str] = ()

    async def header(self, refused: str | None = None) -> str:
        while True:
            with _lock:
                client = self._client()
                if is_fetching := client.needs_fetch(refused):
                    client.fetch = Future()
                    client.fetch.set_running_or_notify_cancel()  # So that no waiting run can cancel it.
                fetch = client.fetch
            assert fetch
            if is_fetching:
                outcome = None
                try:
                    outcome = await self._fetch(client)
                finally:
                    fetch.set_result(outcome)
            outcome = fetch.result() if fetch.done() else await asyncio.wrap_future(fetch)
            if isinstance(outcome, str):
                raise SignInError(f"signing in at {origin(httpx.URL(self.token_url))} failed: {outcome}")
            if outcome:
                return outcome.header

    def secrets(self) -> list[str]:
        with _lock:
            return [self.client_secret, self._login, *self._client().tokens]

    @property
    def _login(self) -> str:
        return _encoded(quote(self.client_id, safe=""), quote(self.client_secret, safe=""))

    def _client(self) -> _Client:
        key = (self.token_url, self.client_id, self.client_secret, *sorted(self.scopes))
        client = _clients.setdefault(key, _Client())
        _clients.move_to_end(key)
        if len(_clients) > _MOST_CLIENTS:
            _clients.popitem(last=False)
        return client

    async def _fetch(self, client: _Client) -> _Token | str:
        started, attempt = time.time(), ATTEMPT.set(Attempt())  # Asking for a token is no part of the tool's effect.
        try:
            async with asyncio.timeout(_SECONDS):
                response = await self._ask({"authorization": f"Basic {self._login}"}, {})
                if response.status_code in (400, 401, 403):
                    # The standard demands the header, but many services read only the form.
                    response = await self._ask({}, {"client_id": self.client_id, "client_secret": self.client_secret})
        except TimeoutError:
            return f"it did not answer in {_SECONDS} seconds"
        except ServiceError as error:
            return str(error)
        except ToolFailed:
            return "its reply broke off, or is too large"
        finally:
            ATTEMPT.reset(attempt)
        reply = as_object(parse(response.text))
        token = as_text(reply.get("access_token"))
        if not response.is_success or not _TOKEN.fullmatch(token):
            said = ": ".join(filter(None, map(as_text, (reply.get("error"), reply.get("error_description")))))
            said = Secrets([*self.secrets(), token]).hidden(said)[:300]
            return f"it answered with HTTP {response.status_code}, and gave no token. {said}".strip()
        with _lock:
            client.tokens.append(token)
        renew_at = float("inf")
        with suppress(ValueError):
            lifetime = float(str(reply.get("expires_in")))
            renew_at = started + lifetime - min(_LONGEST_MARGIN, lifetime / 2)
        return _Token(f"Bearer {token}", renew_at)

    async def _ask(self, headers: dict[str, str], fields: dict[str, str]) -> httpx.Response:
        """No redirect is followed, since the request holds the client's secret."""
        scope = " ".join(filter(None, self.scopes))
        form = urlencode({"grant_type": "client_credentials", **({"scope": scope} if scope else {}), **fields})
        headers = {**COMMON_HEADERS, "content-type": "application/x-www-form-urlencoded", **headers}
        url = httpx.URL(self.token_url).copy_with(userinfo=b"")
        return await with_retries(httpx.Request("POST", url, headers=headers, content=form), _RETRIES)


def _encoded(user: str, password: str) -> str:
    return b64encode(f"{user}:{password}".encode()).decode()
