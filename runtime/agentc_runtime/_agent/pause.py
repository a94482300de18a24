"""A run that waits for people or for the application, and what they can answer."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Literal, TypeAlias

from pydantic import JsonValue, TypeAdapter
from pydantic_core import from_json

from agentc_runtime._agent.state import Snapshot
from agentc_runtime._dataclasses import dataclass
from agentc_runtime._graph.nodes import Stop
from agentc_runtime._messages.parts import ModelMessage
from agentc_runtime._messages.usage import Usage
from agentc_runtime._values.stored import read_stored

_VERSION = 1


@dataclass(frozen=True, slots=True)
class Approve:
    """Lets a call run. `args` replace all of the model's, under the names that the spec gives them."""

    args: Mapping[str, object] | None = None


@dataclass(frozen=True, slots=True)
class Deny:
    """Refuses a call. The model reads the message."""

    message: str = ""


@dataclass(frozen=True, slots=True)
class Return:
    """Gives a call's result, which has to fit the tool's `returns`. The tool does not run."""

    value: object


Decision: TypeAlias = Approve | Deny | Return


def read_decision(call_id: str, written: object) -> Decision:
    """From the JSON that people and other programs write. Raises `ValueError`."""
    match written:
        case "approve":
            return Approve()
        case "deny":
            return Deny()
        case {"approve": dict(args), **others} if not others:
            return Approve(args)
        case {"deny": str(message), **others} if not others:
            return Deny(message)
        case {"result": value, **others} if not others:
            return Return(value)
    forms = '"approve", "deny", {"approve": ARGS}, {"deny": REASON} or {"result": VALUE}'
    raise ValueError(f"The decision on '{call_id}' has to be {forms}.")


@dataclass(frozen=True, slots=True, kw_only=True)
class PendingCall:
    """A call that needs a decision. `agent` names the agent that made it."""

    tool_call_id: str
    tool_name: str
    args: dict[str, JsonValue]
    kind: Literal["approval", "external"]
    agent: str


class Paused(Stop):
    """A run that waits for a decision on each of `pending`. It holds no deps and no secrets."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    def __repr__(self) -> str:
        return f"<Paused {self.agent}, waiting on {', '.join(call.tool_name for call in self.pending)}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Paused) and other._snapshot == self._snapshot

    @property
    def agent(self) -> str:
        return self._snapshot.agent

    @property
    def pending(self) -> list[PendingCall]:
        return list(_pending(self._snapshot, ""))

    @property
    def messages(self) -> list[ModelMessage]:
        """The history so far. Passed to another run, it gives the pending calls up."""
        return self._snapshot.state.history()

    @property
    def usage(self) -> Usage:
        return self._snapshot.state.usage

    @property
    def run_id(self) -> str:
        return self._snapshot.state.run_id

    @property
    def conversation_id(self) -> str:
        return self._snapshot.state.conversation_id

    def to_json(self) -> str:
        """Versioned JSON, which `from_json` reads."""
        return _stored().dump_json(_Stored(_VERSION, self._snapshot)).decode()

    @classmethod
    def from_json(cls, text: str | bytes) -> "Paused":
        """Anything that `to_json` did not write raises `ValueError`."""
        paused = cls(read_stored(text, _stored(), what="pause", key="paused", version=_VERSION).paused)
        if not paused.pending:
            raise ValueError("The stored pause is damaged: it waits for nothing.")
        return paused


def inner_id(call_id: str) -> str:
    """What the ids of a sub-agent's calls start with, since they are unique only within its own run."""
    return f"{call_id}/"


def _pending(snapshot: Snapshot, prefix: str) -> Iterator[PendingCall]:
    for call_id, call in snapshot.state.waiting_calls.items():
        if (waiting := call.waiting).kind != "agent":
            yield PendingCall(
                tool_call_id=prefix + call_id,
                tool_name=call.name,
                args=from_json(waiting.args_json),
                kind=waiting.kind,
                agent=snapshot.holder,
            )
        elif waiting.inner:
            yield from _pending(waiting.inner, prefix + inner_id(call_id))


@dataclass
class _Stored:
    version: int
    paused: Snapshot


@cache
def _stored() -> TypeAdapter[_Stored]:
    return TypeAdapter(_Stored)
