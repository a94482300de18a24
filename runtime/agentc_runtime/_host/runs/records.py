"""What is stored of a run: the job for each segment, and how the segment ended."""

from dataclasses import dataclass, field, replace
from datetime import date, datetime
from functools import cache
from typing import Literal, TypeAlias

from pydantic import JsonValue, TypeAdapter

from agentc_runtime._agent.pause import Decision, Deny, Paused, PendingCall, read_decision
from agentc_runtime._host.runs.trail import DecidedCall, EndedStep
from agentc_runtime._messages.history import load_messages
from agentc_runtime._messages.parts import ModelMessage
from agentc_runtime._messages.usage import Usage
from agentc_runtime._values import json_text
from agentc_runtime._values.stored import read_stored

Status: TypeAlias = Literal["queued", "running", "paused", "completed", "failed", "cancelled"]

ENDED: tuple[Status, ...] = ("completed", "failed", "cancelled")
UNDER_WAY: tuple[Status, ...] = ("queued", "running")
NO_SEGMENT = -1
"""Stands for the segment of a run that its caller waits for, which gets a real one only if it pauses."""

_VERSION = 1


@dataclass(frozen=True, kw_only=True)
class Decided:
    """What was decided on one call, by whom and when."""

    tool_call_id: str
    tool_name: str
    decision: JsonValue
    """As it is written in a request."""
    by: str | None
    at: datetime


@dataclass(frozen=True, kw_only=True)
class RunRecord:
    """A run as it stands. Its usage and messages are those at its last pause, until it ends or is cancelled."""

    id: str
    agent: str
    status: Status
    output: JsonValue = None
    """Of a completed run, as the JSON that `agent.parse_output` reads."""
    error_type: str | None = None
    error: str | None = None
    usage: Usage = field(default_factory=Usage)
    caller: str | None = None
    created_at: datetime | None = None
    decisions: tuple[Decided, ...] = ()
    conversation: str | None = None
    """The id of the stored conversation that it adds to."""
    _given_replies: int = field(default=0, repr=False)
    """How many of the first replies came in the request's `history`, and so are only the caller's word."""
    _messages: str | None = field(default=None, repr=False)
    _pause: str | None = field(default=None, repr=False)
    _allowed: tuple[str, ...] = field(default=(), repr=False)
    """The ids of the pause's calls that have been let through since, and so may have run."""
    _calls: tuple[DecidedCall, ...] = field(default=(), repr=False)
    """One for each of `decisions`."""
    _steps: tuple[EndedStep, ...] = field(default=(), repr=False)

    @property
    def pending(self) -> list[PendingCall]:
        """The calls that a paused run waits for."""
        return Paused.from_json(self._pause).pending if self._pause and self.status == "paused" else []

    @property
    def messages(self) -> list[ModelMessage]:
        if self._pause:
            return Paused.from_json(self._pause)._snapshot.state.history(allowed=self._allowed)
        return load_messages(self._messages) if self._messages else []


@dataclass(frozen=True, kw_only=True)
class Job:
    """All that a worker needs for one segment. Values are JSON text, which keeps a decimal's digits."""

    before: RunRecord
    """The run when this job was made. One that is not queued leaves nothing to do, and is only kept."""
    today: date
    deps: str
    """Those that the caller gave, which are never secret."""
    prompt: str = "null"
    history: str | None = None
    conversation_id: str | None = None
    metadata: dict[str, JsonValue] = field(default_factory=dict)
    decisions: str = "{}"
    revision: int = 0
    """That of the stored conversation, when `history` was read from it."""

    def read_decisions(self) -> dict[str, Decision]:
        written = json_text.load(self.decisions)
        assert isinstance(written, dict)
        return {call_id: read_decision(call_id, decision) for call_id, decision in written.items()}

    def record(self, status: Status) -> RunRecord:
        """The run, while nothing is known of how far this segment has come."""
        allowed = (call_id for call_id, decision in self.read_decisions().items() if not isinstance(decision, Deny))
        return replace(self.before, status=status, _allowed=tuple(allowed))

    def only_keeping(self, record: RunRecord) -> "Job":
        return Job(before=record, today=self.today, deps=self.deps)


@dataclass(frozen=True)
class Segment:
    number: int
    job: Job
    record: RunRecord


@dataclass
class _Stored:
    version: int
    value: Job | RunRecord


@cache
def _adapter() -> TypeAdapter[_Stored]:
    return TypeAdapter(_Stored)


def dumped(value: Job | RunRecord) -> str:
    return _adapter().dump_json(_Stored(_VERSION, value)).decode()


def loaded_job(text: str) -> Job:
    job = _loaded(text)
    assert isinstance(job, Job)
    return job


def loaded_record(text: str) -> RunRecord:
    record = _loaded(text)
    assert isinstance(record, RunRecord)
    return record


def _loaded(text: str) -> Job | RunRecord:
    return read_stored(text, _adapter(), what="run", key="value", version=_VERSION).value
