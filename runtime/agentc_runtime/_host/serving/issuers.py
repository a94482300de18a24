"""Tokens from an identity provider, checked against the keys that it publishes."""

import asyncio
import json
import logging
import math
import time
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any

import httpx
import jwt

from agentc_runtime._host.serving.refusals import Refusal, unauthorized
from agentc_runtime._host.serving.settings import is_safe_to_trust

_log = logging.getLogger("agentc")

# None with a shared secret, since a published key would serve as that.
_ALGORITHMS = {
    "RSA": ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512"],
    "EC": ["ES256", "ES384", "ES512"],
    "OKP": ["EdDSA"],
}
_REFRESH, _COOL_DOWN, _LONGEST_TRUST = 300, 10, 24 * 3600
_TIMEOUT = 5
_LARGEST_DOCUMENT = 2**20
_CLOCK_SKEW = 60
_LONGEST_SUBJECT = 255
_BROKEN = (jwt.PyJWTError, ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError)


@dataclass(frozen=True)
class _Key:
    id: object
    public: Any
    algorithms: list[str]


class Issuer:
    def __init__(self, url: str) -> None:
        self._url = url
        self._keys: list[_Key] = []
        self._fetched_at = self._asked_at = -math.inf
        self._fetching: asyncio.Task[None] | None = None

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Keeps the keys fresh. A server starts also while its issuer is away."""
        async with httpx.AsyncClient() as self._client:
            self._fetch()
            refreshing = asyncio.create_task(self._keep_fresh())
            try:
                yield
            finally:
                tasks = [refreshing, *filter(None, [self._fetching])]
                for task in tasks:
                    task.cancel()
                await asyncio.wait(tasks)

    async def claims(self, token: str, audiences: Sequence[str]) -> dict[str, Any]:
        """Raises `Refusal`. Only a token that none of the known keys has signed waits for the issuer."""
        claims = self._verified(token, audiences)
        if claims is None and self._fetching and not self._fetching.done():
            await asyncio.wait([self._fetching])
            claims = self._verified(token, audiences)
        elif claims is None and time.monotonic() - self._asked_at >= _COOL_DOWN:
            self._asked_at = time.monotonic()
            await asyncio.wait([self._fetch()])
            claims = self._verified(token, audiences)
        if claims is not None:
            return claims
        if not self._trusted:
            raise Refusal(503, "The identity provider's keys cannot be fetched.", {"retry-after": str(_COOL_DOWN)})
        raise unauthorized("The token is not signed with a key of its issuer.")

    @property
    def _trusted(self) -> list[_Key]:
        return self._keys if time.monotonic() - self._fetched_at < _LONGEST_TRUST else []

    def _verified(self, token: str, audiences: Sequence[str]) -> dict[str, Any] | None:
        header = jwt.get_unverified_header(token)
        if not any(header.get("alg") in each for each in _ALGORITHMS.values()):
            raise unauthorized("The token has to be signed with a key that its issuer publishes.")
        for key in self._trusted:
            if header["alg"] in key.algorithms and header.get("kid", key.id) == key.id:
                with suppress(jwt.InvalidSignatureError, jwt.InvalidKeyError):
                    return self._decoded(token, key, audiences)
        return None

    def _decoded(self, token: str, key: _Key, audiences: Sequence[str]) -> dict[str, Any]:
        try:
            claims = jwt.decode(
                token,
                key.public,
                key.algorithms,
                {"require": ["iss", "aud", "exp", "sub"]},
                audience=audiences,
                issuer=self._url,
                leeway=_CLOCK_SKEW,
            )
            if int(claims["exp"]) <= time.time():  # The leeway is only for a token that was made just now.
                raise jwt.ExpiredSignatureError
        except (jwt.InvalidSignatureError, jwt.InvalidKeyError):
            raise
        except jwt.ExpiredSignatureError:
            raise unauthorized("The token has expired.") from None
        except _BROKEN as error:
            raise unauthorized(f"The token is not valid: {error}.") from None
        if not (0 < len(claims["sub"]) <= _LONGEST_SUBJECT and claims["sub"].isprintable()):
            raise unauthorized("The token's 'sub' names nobody.")
        return claims

    async def _keep_fresh(self) -> None:
        while True:
            await asyncio.sleep(_REFRESH)
            self._fetch()

    def _fetch(self) -> asyncio.Task[None]:
        if self._fetching is None or self._fetching.done():
            self._fetching = asyncio.create_task(self._replace_keys())
        return self._fetching

    async def _replace_keys(self) -> None:
        try:
            async with asyncio.timeout(_TIMEOUT):
                discovery = await self._document(f"{self._url.rstrip('/')}/.well-known/openid-configuration")
                if discovery["issuer"] != self._url:
                    raise ValueError(f"It calls itself {discovery['issuer']!r}, and 'issuer' has to be exactly that.")
                if not is_safe_to_trust(discovery["jwks_uri"]):
                    raise ValueError("Its 'jwks_uri' is not https.")
                published = (await self._document(discovery["jwks_uri"]))["keys"]
            self._keys, self._fetched_at = [*filter(None, map(_key, published))], time.monotonic()
        except (httpx.HTTPError, httpx.InvalidURL, TimeoutError, *_BROKEN) as error:
            _log.warning("The keys of %s cannot be fetched. %s: %s", self._url, type(error).__name__, error)

    async def _document(self, url: str) -> Any:
        async with self._client.stream("GET", url) as response:
            response.raise_for_status()
            body = bytearray()
            async for chunk in response.aiter_bytes():
                body += chunk
                if len(body) > _LARGEST_DOCUMENT:
                    raise ValueError("Its answer is too large.")
        return json.loads(body)


def claimed_issuer(token: str) -> str | None:
    """Nothing is verified. None if this is no JWT."""
    with suppress(*_BROKEN):
        if isinstance(issuer := jwt.decode(token, options={"verify_signature": False}).get("iss"), str):
            return issuer
    return None


def _key(published: Mapping[str, Any]) -> _Key | None:
    """A key for encryption, or of a kind that is not known, does not spoil the others."""
    with suppress(*_BROKEN):
        algorithms = [each for each in _ALGORITHMS[published["kty"]] if published.get("alg", each) == each]
        if algorithms and published.get("use", "sig") == "sig":
            return _Key(published.get("kid"), jwt.PyJWK(dict(published)).key, algorithms)
    return None
