"""The deps of a served agent: some are the server's, and a caller gives the rest."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from pydantic import BaseModel, Field, JsonValue, SecretStr, create_model
from pydantic_core import to_jsonable_python

from agentc_runtime._api.agent import Agent
from agentc_runtime._values import json_text
from agentc_runtime._values.codec import Codec, InvalidValue, Problem, is_model

WHY_WITHHELD = {
    "secret": "is a secret",
    "env": "comes from the environment",
    "python": "is a Python object",
    "host": "has a say in where requests go",
    "given": "is set for all runs",
}


class SplitDeps:
    """Raises `ValueError` if the server's own are missing or invalid."""

    def __init__(self, agent: Agent[Any, Any], given: Mapping[str, object]) -> None:
        self._agent = agent.name
        names = dep_names(agent)
        own = {name: value for name, value in given.items() if name in names}
        self.withheld: dict[str, str] = {**dict.fromkeys(own, "given"), **agent._interface.withheld}
        live = {name: own.pop(name) for name in [*own] if self.withheld[name] == "python"}
        self._own = {name: _as_json(value) for name, value in own.items()}
        self._codec = _with_defaults(agent._deps, live, names) if live else agent._deps
        self._by_attribute = {names[name]: name for name in self.withheld if names[name] not in names}
        # Where a command is given the deps as a whole, unlisted ones would reach it too.
        self._takes_none = agent._interface.deps is None and bool(agent._interface.withheld)
        with self._complaining_of(self.withheld):
            self._codec.parse(json_text.write(self._own))
        with self._complaining_of(live):
            agent._deps.validate(dict.fromkeys(self.withheld) | live)  # Only the objects' classes are of interest.

    @contextmanager
    def _complaining_of(self, names: Collection[str]) -> Iterator[None]:
        try:
            yield
        except InvalidValue as error:
            if ours := [p for p in error.problems if p.location and p.location[0] in names]:
                reason = InvalidValue(ours)
                raise ValueError(f"The agent '{self._agent}' needs deps that no caller may set. {reason}") from None

    def joined(self, callers_json: str) -> object:
        """Raises `ValueError`."""
        callers = json_text.load(callers_json)
        if not isinstance(callers, dict):
            raise ValueError("The deps have to be an object.")
        for key in callers:
            if reason := self.withheld.get(name := self._by_attribute.get(key, key)):
                raise ValueError(f"Only the server can set the dep '{name}', which {WHY_WITHHELD[reason]}.")
        if callers and self._takes_none:
            raise ValueError(f"The agent '{self._agent}' has no deps that a caller can set.")
        try:
            return self._codec.parse(json_text.write(callers | self._own))
        except InvalidValue as error:
            raise InvalidValue([*map(self._discreet, error.problems)]) from None

    def _discreet(self, problem: Problem) -> Problem:
        """A JSON Schema's complaint quotes the value, which may be or hold one of the server's."""
        if problem.location:
            quotes_ours = problem.location[0] in self._own
        else:
            quotes_ours = bool(self._own) and not problem.message.startswith("the field ")
        return Problem((), "with those of the server, they break a rule of their schema") if quotes_ours else problem


def dep_names(agent: Agent[Any, Any]) -> dict[str, str]:
    """The attribute of each dep, by its name in the spec."""
    fields = getattr(agent._deps.type, "model_fields", {})
    return {field.serialization_alias or attribute: attribute for attribute, field in fields.items()}


def _with_defaults(codec: Codec[Any], live: Mapping[str, object], attributes: Mapping[str, str]) -> Codec[Any]:
    """The agent itself then checks each object's class."""
    deps = codec.type
    assert is_model(deps)
    fields: dict[str, Any] = {
        attributes[name]: (Any, Field(default_factory=_constant(value))) for name, value in live.items()
    }
    return Codec(create_model(deps.__name__, __base__=deps, __module__=deps.__module__, **fields), extra="forbid")


def _constant(value: object) -> Any:
    """A plain default would be copied for each run."""
    return lambda: value


def _as_json(value: object) -> JsonValue:
    if isinstance(value, SecretStr):
        return value.get_secret_value()
    if isinstance(value, BaseModel):
        return _as_json(value.model_dump(by_alias=True))
    if isinstance(value, Mapping):
        return {name: _as_json(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_as_json(item) for item in value]
    data: JsonValue = value if isinstance(value, float) else to_jsonable_python(value)
    return data
