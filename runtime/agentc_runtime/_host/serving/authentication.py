"""Finds out who is calling, from a key or a token."""

import os
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from hashlib import sha256
from secrets import compare_digest

from agentc_runtime._extras import needs_extra
from agentc_runtime._host.serving.refusals import unauthorized
from agentc_runtime._host.serving.rights import Caller
from agentc_runtime._host.serving.settings import TOKEN_CALLER, AgentFacts, ServeSettings

_SHORTEST_KEY = 16


class Callers:
    """Raises `ValueError` if a key is missing or unfit."""

    def __init__(self, token: str | None, settings: ServeSettings, agents: Sequence[AgentFacts]) -> None:
        self._by_key = {} if token is None else {_digest(token): Caller(TOKEN_CALLER)}
        self._by_audience: dict[str, dict[str, Caller]] = {}
        """For each issuer."""
        for name, entry in settings.callers.items():
            own = None if entry.agents is None else frozenset(agent.module for agent in agents if entry.has(agent))
            caller = Caller(name, entry.can, own, entry.deps)
            if entry.jwt:
                self._by_audience.setdefault(entry.jwt.issuer, {})[entry.jwt.audience] = caller
            elif (first := self._by_key.setdefault(_digest(_key(name, entry.key_env or "")), caller)) is not caller:
                raise ValueError(f"The callers '{first.name}' and '{name}' have the same key.")
        if self._by_audience:
            with needs_extra("serving"):
                from agentc_runtime._host.serving.issuers import Issuer, claimed_issuer

            self._claimed_issuer = claimed_issuer
            self._issuers = {url: Issuer(url) for url in self._by_audience}

    def __bool__(self) -> bool:
        return bool(self._by_key or self._by_audience)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            for url in self._by_audience:
                await stack.enter_async_context(self._issuers[url].running())
            yield

    async def identify(self, authorization: str) -> Caller:
        """Raises `Refusal`."""
        scheme, _, given = authorization.partition(" ")
        if scheme.lower() == "bearer":
            given = given.strip()
            digest = _digest(given)
            if matches := [caller for key, caller in self._by_key.items() if compare_digest(key, digest)]:
                return matches[0]
            if self._by_audience and (issuer := self._claimed_issuer(given)):
                return await self._person(issuer, given)
        raise unauthorized("Send the token as 'Authorization: Bearer TOKEN'.")

    async def _person(self, issuer: str, token: str) -> Caller:
        if (entries := self._by_audience.get(issuer)) is None:
            raise unauthorized("The token is from an issuer that this server does not know.")
        claims = await self._issuers[issuer].claims(token, [*entries])
        audiences = [claims["aud"]] if isinstance(claims["aud"], str) else claims["aud"]
        entry = next(caller for audience, caller in entries.items() if audience in audiences)
        return replace(entry, name=f"{entry.name}:{claims['sub']}", claims=claims)


def _key(caller: str, variable: str) -> str:
    if not (key := os.environ.get(variable, "").strip()):
        raise ValueError(f"The caller '{caller}' has no key. Set {variable} to a long secret.")
    if len(key) < _SHORTEST_KEY or not (key.isascii() and key.isprintable()):
        raise ValueError(f"The key in {variable} needs {_SHORTEST_KEY} characters or more, all of them plain ASCII.")
    return key


def _digest(key: str) -> bytes:
    """All of one length, so that the time of a comparison does not tell a key's."""
    return sha256(key.encode()).digest()
