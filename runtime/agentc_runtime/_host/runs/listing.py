"""Lists of runs, and their totals."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from typing import Self

from agentc_runtime._host.runs.records import RunRecord, Status
from agentc_runtime._messages.usage import Usage, usage_as_json

PAGE, LONGEST_PAGE = 50, 500
_EPOCH, _TICK = datetime(1970, 1, 1, tzinfo=UTC), timedelta(microseconds=1)


@dataclass(frozen=True, kw_only=True)
class RunSummary:
    id: str
    agent: str
    status: Status
    caller: str | None
    created_at: datetime
    usage: Usage

    @classmethod
    def of(cls, run: RunRecord) -> Self:
        at = run.created_at or _EPOCH
        return cls(id=run.id, agent=run.agent, status=run.status, caller=run.caller, created_at=at, usage=run.usage)

    @property
    def position(self) -> tuple[int, str]:
        return microseconds(self.created_at), self.id

    def as_json(self) -> dict[str, object]:
        return {**vars(self), "created_at": time_text(self.created_at), "usage": usage_as_json(self.usage)}


@dataclass(frozen=True, kw_only=True)
class Filter:
    """None lets all through. `since` is included, and `until` is not."""

    agents: Collection[str] | None = None
    status: Status | None = None
    since: datetime | None = None
    until: datetime | None = None
    caller: str | None = None

    def admits(self, run: RunSummary) -> bool:
        return (
            (self.agents is None or run.agent in self.agents)
            and self.status in (None, run.status)
            and self.caller in (None, run.caller)
            and (self.since is None or run.created_at >= self.since)
            and (self.until is None or run.created_at < self.until)
        )


@dataclass(frozen=True)
class Page:
    runs: Sequence[RunSummary]
    next: str | None

    @classmethod
    def of(cls, runs: Sequence[RunSummary], limit: int) -> Self:
        """One run beyond the limit shows that there is a next page."""
        return cls(runs[:limit], "{}-{}".format(*runs[limit - 1].position) if len(runs) > limit else None)

    def as_json(self) -> dict[str, object]:
        return {"runs": [run.as_json() for run in self.runs], "next": self.next}


@dataclass(frozen=True, order=True)
class Total:
    """Of the runs that an agent started on one day, in UTC."""

    day: date
    agent: str
    runs: int
    failures: int
    cost: Decimal
    unpriced: int
    """How many runs have an unknown cost, which `cost` leaves out."""


def read_cursor(cursor: str | None) -> tuple[int, str] | None:
    if cursor is None:
        return None
    if not (found := re.fullmatch(r"([0-9]{1,18})-([0-9a-f]{32})", cursor)):
        raise ValueError("'cursor' is the 'next' of an earlier page.")
    return int(found[1]), found[2]


def read_time(name: str, text: str) -> datetime:
    try:
        time = datetime.fromisoformat(text)
    except ValueError:
        raise ValueError(f"'{name}' is a day or a time, such as 2026-03-01 or 2026-03-01T09:30:00Z.") from None
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def time_text(time: datetime) -> str:
    return time.astimezone(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")


def microseconds(time: datetime) -> int:
    return (time - _EPOCH) // _TICK


def time_at(microseconds: int) -> datetime:
    return _EPOCH + microseconds * _TICK
