"""What a caller may do."""

import re
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from pydantic import JsonValue
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from agentc_runtime._host.runs.deps import dep_names
from agentc_runtime._host.runs.served_agent import ServedAgent
from agentc_runtime._host.serving.refusals import Refusal
from agentc_runtime._host.serving.settings import RIGHTS, Right

CALLER = "agentc.caller"
"""The key of an admitted request's `Caller` in its scope."""


@dataclass(frozen=True)
class Caller:
    name: str | None = None
    """None on a server that does not ask who is calling."""
    can: frozenset[Right] = frozenset(RIGHTS)
    agents: frozenset[str] | None = None
    """None for all."""
    bound: Mapping[str, str] = field(default_factory=dict)
    """The claim that gives each of these deps."""
    claims: Mapping[str, JsonValue] = field(default_factory=dict, repr=False)

    def has(self, agent: str) -> bool:
        return self.agents is None or agent in self.agents

    def among(self, agents: Iterable[str]) -> list[str]:
        return [*filter(self.has, agents)]

    def may_read(self, owner: str | None) -> bool:
        """A run of one of its agents."""
        return "read" in self.can or self.may_cancel(owner)

    def may_cancel(self, owner: str | None) -> bool:
        return self.can.issuperset(RIGHTS) or ("run" in self.can and owner == self.name)

    def deps_for(self, served: ServedAgent, requested: JsonValue) -> JsonValue:
        """Those of a request, and those from the claims. Raises `ValueError` or `Refusal`."""
        if not isinstance(requested, dict):
            return requested
        attributes, deps = dep_names(served.agent), {**requested}
        for name, claim in self.bound.items():
            # A dep is also taken under the name of its attribute, unless that is another's name.
            if name in requested or (attributes.get(name, name) in requested.keys() - attributes.keys()):
                raise ValueError(f"Only the server can set the dep '{name}', which comes from the caller's token.")
            if name in attributes:
                if (value := self.claims.get(claim)) in (None, ""):
                    raise Refusal(403, f"The token has no claim '{claim}', which the dep '{name}' comes from.")
                deps[name] = _as_declared(served, name, value)
        return deps


def caller_of(request: Request) -> Caller:
    caller: Caller = request.scope[CALLER]
    return caller


class GuardedRoute(Route):
    """For callers who have one of the rights that it `needs`, and the `{agent}` in its path. With none, for any."""

    def __init__(
        self,
        method: str,
        path: str,
        endpoint: Callable[[Request], Awaitable[Response]] | ASGIApp,
        *,
        needs: tuple[Right, ...],
    ) -> None:
        super().__init__(path, endpoint, methods=[method])
        self.needs = needs

    def allows(self, caller: Caller) -> bool:
        return not self.needs or not caller.can.isdisjoint(self.needs)

    async def handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        caller, agent = scope[CALLER], scope["path_params"].get("agent")
        if scope["method"] not in (self.methods or ()):
            alike = (route for route in scope["app"].routes if route.path == self.path)
            raise HTTPException(405, headers={"Allow": ", ".join(sorted(m for r in alike for m in r.methods))})
        if not self.allows(caller):
            raise Refusal(403, f"This needs the right {' or '.join(map(repr, self.needs))}.")
        if agent is not None:
            expect_agent(caller, agent)
        await super().handle(scope, receive, send)


def expect_agent(caller: Caller, agent: str) -> None:
    if not caller.has(agent):
        raise Refusal(403, f"'{agent}' is not among this caller's agents.")


def _as_declared(served: ServedAgent, dep: str, claim: JsonValue) -> JsonValue:
    """`sub` is always text, also where customers have numbers. '017' stays text, or two people would become one."""
    schema: Any = served.agent._interface.deps or {}
    declared = schema.get("properties", {}).get(dep)
    is_integer = isinstance(declared, Mapping) and declared.get("type") == "integer"
    return int(claim) if is_integer and isinstance(claim, str) and re.fullmatch(r"0|[1-9][0-9]*", claim) else claim
