"""Finding a model's address and key, and deciding whether the key may go there."""

import os
from abc import abstractmethod
from collections.abc import Mapping
from typing import ClassVar, Literal

import httpx

from agentc_runtime._catalog import PROVIDERS, facts_for
from agentc_runtime._catalog.corrections import corrected
from agentc_runtime._http.endpoint import Endpoint, SignIn
from agentc_runtime._messages.cost import Price
from agentc_runtime._messages.errors import _setup_error
from agentc_runtime._messages.model import Model, OutputMode
from agentc_runtime._providers.pricing import Pricing


class EndpointModel(Model):
    """A model behind a URL. `base_url` and `api_key_env` are the spec's own, and replace the provider's."""

    _hiding: ClassVar[Literal["deferred", "via_history"] | None] = None
    """How the protocol brings a tool in late, for the models that can."""

    def __init__(
        self, provider: str, name: str, *, base_url: str | None, api_key_env: str | None, price: Price | None = None
    ) -> None:
        self.provider = provider
        self.name = name
        self.facts = facts_for(provider, name)
        self.context_window = self.facts.context_window
        self.hides_tools = self._hiding if self.facts.deferred_tools else None
        self._pricing = Pricing(provider, name, base_url, price)
        self._host = PROVIDERS[provider]
        self._base_url = base_url
        self._api_key_env = api_key_env
        self._address_source = (not base_url and self._host.base_url_env) or "the model's base_url"
        # A spec may come from anyone, so its own address gets only a key that it names.
        self._key_envs = (api_key_env,) if api_key_env else () if base_url else self._host.api_key_envs
        self._latest: tuple[tuple[str, ...], Endpoint] | None = None

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.id!r})"

    def _correct(self, stated: Mapping[str, object]) -> None:
        """Takes the project's own facts, before its first request."""
        self.facts = corrected(self.facts, stated)
        self.context_window = self.facts.context_window or self.context_window

    def default_output_mode(self, *, has_tools: bool) -> OutputMode:
        return self.facts.auto_output_mode(has_tools=has_tools)

    def _why_unpriced(self, *, searches: bool) -> str | None:
        reason = self._pricing.why_unknown(searches=searches)
        return reason and f"{reason}. Give its entry under 'model' a 'price'"

    @abstractmethod
    def _path(self, base_path: str) -> str:
        """The path that requests go to, below that of the address. It may end in a query."""

    def _stream_path(self, base_path: str) -> str:
        return self._path(base_path)

    def _constant_headers(self) -> dict[str, str]:
        return {}

    def _parse_address(self, address: str) -> httpx.URL:
        return httpx.URL(address)

    def _key_headers(self, key: str) -> dict[str, str]:
        return {"authorization": f"Bearer {key}"}

    def _default_address(self) -> str:
        return self._host.base_url or ""

    def _sign_in(self) -> SignIn | None:
        """How a cloud's own credentials are had, for a request that has no key."""
        return None

    def _if_unreachable(self) -> str:
        return f"Start the server, or check your connection and {self._address_source}."

    def _endpoint(self) -> Endpoint:
        """The endpoint that the environment describes now."""
        address = self._base_url or _variable(self._host.base_url_env) or self._default_address()
        key = next(filter(None, map(_variable, self._key_envs)), "")
        # A path too may depend on the environment, as Azure's does.
        inputs, latest = (address, key, self._path("")), self._latest
        if latest is None or latest[0] != inputs:
            latest = self._latest = (inputs, self._new_endpoint(address, key))
        return latest[1]

    def _new_endpoint(self, address: str, key: str) -> Endpoint:
        url = self._valid_url(address)
        if url is None:
            raise _setup_error(f"{self.id}: set {self._address_source} to a valid http:// or https:// address.")
        if not key and self._needs_key(url):
            raise _setup_error(f"{self.id} needs an API key. Set {self._key_source()}.")
        if not (key.isascii() and key.isprintable()):
            raise _setup_error(f"{self.id}: the API key has characters that no key has. Check {self._key_source()}.")
        base_path = url.raw_path.decode().partition("?")[0].rstrip("/")
        # A cloud's credentials open far more than a model, and no spec can send them to an address of its choice.
        sign_in = None if key or self._base_url else self._sign_in()
        if_unauthorized = f"{'Check' if key else 'Set'} {self._key_source()}."
        return Endpoint(
            url,
            self._constant_headers() | (self._key_headers(key) if key else {}),
            path=self._path(base_path),
            stream_path=self._stream_path(base_path),
            key=key,
            if_unreachable=self._if_unreachable(),
            if_unauthorized="Check who is signed in, and that they may use this model." if sign_in else if_unauthorized,
            sign_in=sign_in,
        )

    def _valid_url(self, address: str) -> httpx.URL | None:
        try:
            url = self._parse_address(address)
        except (httpx.InvalidURL, ValueError):
            return None  # Their messages quote the address, which may hold a password.
        return url if url.scheme in ("http", "https") and url.host and 0 <= (url.port or 0) < 2**16 else None

    def _needs_key(self, url: httpx.URL) -> bool:
        is_default_host = url.host == httpx.URL(self._host.base_url or "").host
        return bool(self._api_key_env) or (self._host.needs_key and is_default_host)

    def _key_source(self) -> str:
        # Anything but a variable's name is probably a key pasted in its place.
        if self._key_envs and all(name.isidentifier() for name in self._key_envs):
            return " or ".join(self._key_envs)
        return "the model's api_key_env to the name of the variable that holds the key"


def _variable(name: str | None) -> str:
    return os.environ.get(name, "").strip() if name else ""
