"""What is stored of a run: the order for each leg, and how the leg ended."""

from dataclasses import dataclass, field
from datetime import date
from functools import cache
from typing import Literal, TypeAlias

from pydantic import JsonValue, TypeAdapter

from agentc_runtime._core.history import load_messages
from agentc_runtime._core.messages import ModelMessage
from agentc_runtime._core.pause import Paused, PendingCall
from agentc_runtime._core.stored import read_stored
from agentc_runtime._core.usage import Usage

Status: TypeAlias = Literal["queued", "running", "paused", "completed", "failed", "cancelled"]

_VERSION = 1


@dataclass(frozen=True, kw_only=True)
class RunRecord:
    """A run as it stands. Its usage and messages are those at its last pause, until it ends."""

    id: str
    agent: str
    status: Status
    output: JsonValue = None
    """Of a completed run, as the JSON that `agent.parse_output` reads."""
    error_type: str | None = None
    error: str | None = None
    usage: Usage = field(default_factory=Usage)
    _messages: str | None = field(default=None, repr=False)
    _pause: str | None = field(default=None, repr=False)

    @property
    def pending(self) -> list[PendingCall]:
        """The calls that a paused run waits for."""
        return Paused.from_json(self._pause).pending if self._pause and self.status == "paused" else []

    @property
    def messages(self) -> list[ModelMessage]:
        if self._pause:
            return Paused.from_json(self._pause).messages
        return load_messages(self._messages) if self._messages else []


@dataclass(frozen=True, kw_only=True)
class Order:
    """All that a worker needs for one leg. Values are JSON text, which keeps a decimal's digits."""

    before: RunRecord
    """The run when this leg was ordered. One that is not queued leaves nothing to do, and is only kept."""
    today: date
    deps: str
    """Those that the caller gave, which are never secret."""
    prompt: str = "null"
    history: str | None = None
    conversation_id: str | None = None
    metadata: dict[str, JsonValue] = field(default_factory=dict)
    decisions: str = "{}"


@dataclass(frozen=True)
class Leg:
    number: int
    order: Order
    record: RunRecord


@dataclass
class _Stored:
    version: int
    value: Order | RunRecord


@cache
def _adapter() -> TypeAdapter[_Stored]:
    return TypeAdapter(_Stored)


def dumped(value: Order | RunRecord) -> str:
    return _adapter().dump_json(_Stored(_VERSION, value)).decode()


def loaded_order(text: str) -> Order:
    order = _loaded(text)
    assert isinstance(order, Order)
    return order


def loaded_record(text: str) -> RunRecord:
    record = _loaded(text)
    assert isinstance(record, RunRecord)
    return record


def _loaded(text: str) -> Order | RunRecord:
    return read_stored(text, _adapter(), what="run", key="value", version=_VERSION).value
