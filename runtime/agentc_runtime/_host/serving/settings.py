"""The `[serve]` table of a project's settings. A build checks it, and a server reads it without the compiler."""

import ipaddress
import re
import tomllib
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeAlias, get_args
from urllib.parse import SplitResult, urlsplit

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from agentc_runtime._api.agent import Agent
from agentc_runtime._host.runs.deps import WHY_WITHHELD, dep_names

Right: TypeAlias = Literal["run", "read", "decide"]
RIGHTS: tuple[Right, ...] = get_args(Right)
TOKEN_CALLER = "AGENTC_TOKEN"
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_USUAL_PORTS = {"http": 80, "https": 443}
_EXAMPLES = {
    "serve": "[serve]",
    "origins": 'origins = ["https://app.example"]',
    "keep": 'keep = "30d"',
    "on_pause": 'on_pause = "https://app.example/paused"',
    "public_url": 'public_url = "https://agents.example"',
    "callers": "[serve.callers.NAME]",
    "key_env": 'key_env = "WEBSITE_KEY"',
    "jwt": 'jwt = { issuer = "https://login.example", audience = "agents" }',
    "issuer": 'issuer = "https://login.example"',
    "audience": 'audience = "agents"',
    "can": 'can = ["run"]',
    "agents": 'agents = ["refund"]',
    "deps": 'deps = { customer_id = "sub" }',
}


@dataclass(frozen=True)
class SettingProblem:
    path: tuple[str, ...]
    """The keys that lead to it. The last may be an item of a list."""
    message: str
    help: str = ""
    """Without one, the last of the path is a slip for one of `choices`."""
    choices: tuple[str, ...] = ()

    def __str__(self) -> str:
        help = self.help or (f"use one of: {', '.join(self.choices)}" if self.choices else "remove it")
        return f"In the settings, at {'.'.join(('serve', *self.path))}: {self.message}; {help}."


class InvalidSettings(ValueError):
    def __init__(self, problems: list[SettingProblem]) -> None:
        super().__init__(" ".join(map(str, problems)))
        self.problems = problems


@dataclass(frozen=True)
class AgentFacts:
    """What the settings can refer to."""

    name: str
    module: str
    deps: Mapping[str, str | None]
    """Each with the reason why only the server may set it, if there is one."""


def facts_of(agent: Agent[Any, Any], given: Collection[str] = ()) -> AgentFacts:
    """`given` has the names of the deps that are set for all runs."""
    withheld: dict[str, str] = {**dict.fromkeys(given, "given"), **agent._interface.withheld}
    return AgentFacts(agent.name, agent._interface.module, {name: withheld.get(name) for name in dep_names(agent)})


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host.removeprefix("::ffff:")).is_loopback
    return host.lower() == "localhost"


def is_safe_to_trust(url: str) -> bool:
    """Whether what is fetched from there cannot be replaced on its way."""
    parts = urlsplit(url)
    return parts.scheme == "https" or (parts.scheme == "http" and is_loopback(parts.hostname or ""))


def _parts(url: str) -> SplitResult:
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in _USUAL_PORTS and parts.hostname and parts.port != 0 and not re.search(r"[\s*\\]", url):
            return parts
    raise ValueError("this is not one whole address that starts with https:// or http://")


def _address(url: str) -> str:
    _parts(url)
    return url


def _origin(url: str) -> str:
    """As a browser writes it."""
    parts = _parts(url)
    if parts.path.strip("/") or parts.query or parts.fragment or "@" in parts.netloc:
        raise ValueError("an origin is only the start of an address, with no path")
    host = (parts.hostname or "").encode("idna").decode()
    port = "" if parts.port in (None, _USUAL_PORTS[parts.scheme]) else f":{parts.port}"
    return f"{parts.scheme}://{f'[{host}]' if ':' in host else host}{port}"


def _issuer(url: str) -> str:
    if not is_safe_to_trust(_address(url)):
        raise ValueError("an issuer needs https://, or its keys could be replaced on their way")
    return url


def _duration(value: object) -> object:
    if not isinstance(value, str) or not (found := re.fullmatch(r"([1-9][0-9]{0,4}) ?([smhdw])", value)):
        raise ValueError("'keep' is a whole number and a unit: s, m, h, d or w")
    return timedelta(**{_UNITS[found[2]]: int(found[1])})


def _variable(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
        raise ValueError("'key_env' is the name of an environment variable, and never the key itself")
    return name


def _caller_name(name: str) -> str:
    if not re.fullmatch(r"[\w.@ -]{1,100}", name) or name == TOKEN_CALLER:
        raise ValueError(f"a caller's name is made of letters and digits, and is not {TOKEN_CALLER}")
    return name


_Text = Annotated[str, Field(min_length=1)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class JwtSettings(_Table):
    issuer: Annotated[str, AfterValidator(_issuer)]
    audience: _Text


class CallerSettings(_Table):
    key_env: Annotated[str, AfterValidator(_variable)] | None = None
    jwt: JwtSettings | None = None
    can: frozenset[Right]
    agents: tuple[str, ...] | None = None
    deps: dict[str, _Text] = {}
    """The claim that gives each."""

    @model_validator(mode="after")
    def _is_known_one_way(self) -> Self:
        if (self.key_env is None) == (self.jwt is None):
            raise ValueError("a caller has either 'key_env' or 'jwt'")
        return self

    def has(self, agent: AgentFacts) -> bool:
        return self.agents is None or not {agent.name, agent.module}.isdisjoint(self.agents)


class ServeSettings(_Table):
    origins: tuple[Annotated[str, AfterValidator(_origin)], ...] = ()
    keep: Annotated[timedelta | None, BeforeValidator(_duration)] = None
    on_pause: Annotated[str, AfterValidator(_address)] | None = None
    public_url: Annotated[str, AfterValidator(_address)] | None = None
    callers: dict[Annotated[str, AfterValidator(_caller_name)], CallerSettings] = {}

    @classmethod
    def of(cls, table: object) -> Self:
        """Raises `InvalidSettings`."""
        try:
            settings = cls.model_validate(table)
        except ValidationError as error:
            raise InvalidSettings([*map(_problem, error.errors())]) from None
        if problems := [*settings._conflicts()]:
            raise InvalidSettings(problems)
        return settings

    @classmethod
    def read(cls, folder: Path) -> Self:
        """From `agentc.toml` there, or else `pyproject.toml`. Raises `ValueError`."""
        for name, path in (("agentc.toml", ["serve"]), ("pyproject.toml", ["tool", "agentc", "serve"])):
            if (folder / name).is_file():
                try:
                    table = tomllib.loads((folder / name).read_text("utf-8-sig"))
                except ValueError as error:
                    raise ValueError(f"{name} is not valid TOML: {error}") from None
                for key in path:
                    table = table.get(key, {}) if isinstance(table, dict) else table
                return cls.of(table)
        return cls()

    def check(self, agents: list[AgentFacts]) -> None:
        """Raises `InvalidSettings` if these are not the agents that it speaks of."""
        if problems := [each for name, caller in self.callers.items() for each in _misfits(name, caller, agents)]:
            raise InvalidSettings(problems)

    def unbound(self, agents: list[AgentFacts]) -> Iterator[SettingProblem]:
        """The agents that a caller with claims gets by default, and whose deps all come from the request."""
        for name, caller in self.callers.items():
            if not caller.deps or caller.agents is not None or "run" not in caller.can:
                continue
            bound = [agent for agent in agents if agent.deps.keys() & caller.deps.keys()]
            if others := [f"'{agent.name}'" for agent in agents if agent not in bound and None in agent.deps.values()]:
                message = f"'{name}' can also run {', '.join(others)}, where no claim sets a dep"
                listed = ", ".join(f'"{agent.name}"' for agent in bound)
                help = f"list the agents that this caller may run, as in agents = [{listed}]"
                yield SettingProblem(("callers", name, "deps"), message, help)

    def only_for(self, agents: list[AgentFacts]) -> Self:
        """For serving a part of a project, once `check` has passed with all of it."""
        callers = {}
        for name, caller in self.callers.items():
            own = [*filter(caller.has, agents)]
            deps = {dep: claim for dep, claim in caller.deps.items() if any(dep in agent.deps for agent in own)}
            callers[name] = caller.model_copy(
                update={"agents": caller.agents and tuple(a.module for a in own), "deps": deps}
            )
        return self.model_copy(update={"callers": callers})

    def _conflicts(self) -> Iterator[SettingProblem]:
        seen: dict[object, str] = {}
        for name, caller in self.callers.items():
            if (first := seen.setdefault(caller.key_env or caller.jwt, name)) != name:
                key, what = ("key_env", "variable") if caller.key_env else ("jwt", "audience")
                message = f"'{name}' cannot be told from '{first}'"
                yield SettingProblem(("callers", name, key), message, f"give each its own {what}")
            if caller.deps and not caller.jwt:
                message = "a dep is taken from a token's claim, and a key has no claims"
                yield SettingProblem(("callers", name, "deps"), message, "remove it, or use 'jwt'")


def _misfits(name: str, caller: CallerSettings, agents: list[AgentFacts]) -> Iterator[SettingProblem]:
    known = {each for agent in agents for each in (agent.name, agent.module)}
    if unknown := [each for each in caller.agents or () if each not in known]:
        modules = tuple(agent.module for agent in agents)
        for each in unknown:
            yield SettingProblem(("callers", name, "agents", each), f"there is no agent '{each}'", choices=modules)
        return
    own = [*filter(caller.has, agents)]
    free = tuple(sorted({dep for agent in own for dep, reason in agent.deps.items() if not reason}))
    for dep in caller.deps:
        path = ("callers", name, "deps", dep)
        if not any(dep in agent.deps for agent in own):
            yield SettingProblem(path, f"none of this caller's agents has a dep '{dep}'", choices=free)
        for agent in own:
            if reason := agent.deps.get(dep):
                message = f"the dep '{dep}' of '{agent.name}' {WHY_WITHHELD[reason]}, so no claim can set it"
                yield SettingProblem(path, message, "remove it here, or leave that agent out of 'agents'")


def _problem(error: Mapping[str, Any]) -> SettingProblem:
    """Never with the value, which may be a secret in the wrong place."""
    keys = tuple(step for step in error["loc"] if isinstance(step, str) and step != "[key]")
    path = (*keys, error["input"]) if error["loc"] and isinstance(error["loc"][-1], int) else keys
    path = path if all(isinstance(step, str) for step in path) else keys
    is_caller = len(keys) == 2 and keys[0] == "callers"
    key = "deps" if keys[2:3] == ("deps",) else keys[-1] if keys else "serve"
    example = f"[serve.callers.maria], and under it {_EXAMPLES['key_env']}" if is_caller else _EXAMPLES.get(key)
    match error["type"]:
        case "extra_forbidden":
            tables: dict[int, type[_Table]] = {1: ServeSettings, 3: CallerSettings, 4: JwtSettings}
            choices = (*tables[len(keys)].model_fields,)
            return SettingProblem(keys, f"there is no setting '{keys[-1]}' here", choices=choices)
        case "literal_error":
            return SettingProblem(path, f"there is no right '{error['input']}'", choices=RIGHTS)
        case "missing":
            return SettingProblem(keys[:-1], f"'{key}' is missing", f"add {example}")
        case "value_error":
            return SettingProblem(path, str(error["ctx"]["error"]), f"write it like {example}")
    return SettingProblem(path, f"'{key}' is empty, or not the right kind of value", f"write it like {example}")
