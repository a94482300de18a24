"""Starting, following, deciding and cancelling runs, wherever their legs are kept."""

import asyncio
import re
import time
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import replace

from pydantic import JsonValue

from agentc_runtime._replay import Replay
from agentc_runtime._runs.hosted import Hosted
from agentc_runtime._runs.records import Leg, Order, RunRecord

MOST_QUEUED = 10_000
_RUN_ID = re.compile(r"[0-9a-f]{32}")
_FIRST_POLL, _LONGEST_POLL = 0.02, 0.5


class UnknownRun(LookupError):
    """There is no run with this id."""


class NotWaiting(Exception):
    """The run is not paused, perhaps because someone else has just decided."""


class TooManyRuns(Exception):
    """The run was not stored, because too many are waiting."""

    def __str__(self) -> str:
        return f"{MOST_QUEUED:,} runs are waiting already."


class Unreachable(ConnectionError):
    """What was under way may still take effect when the database is back."""

    def __str__(self) -> str:
        return "The database of runs cannot be reached."


class Runs(ABC):
    def __init__(self, agents: Mapping[str, Hosted], concurrency: int) -> None:
        self.agents = agents
        self.concurrency = concurrency

    @abstractmethod
    async def open(self) -> None: ...

    @abstractmethod
    async def close(self, drain: float) -> None:
        """Gives the legs that are under way so many seconds to end."""

    @abstractmethod
    async def is_healthy(self) -> bool: ...

    @abstractmethod
    async def _add(self, number: int, order: Order) -> bool:
        """False if the run has a leg of this number already."""

    @abstractmethod
    async def _last(self, run_id: str) -> Leg | None: ...

    @abstractmethod
    async def _stop(self, leg: Leg) -> None:
        """Does nothing to one that has ended."""

    @abstractmethod
    async def _is_full(self) -> bool: ...

    async def start(self, order: Order) -> RunRecord:
        if await self._is_full():
            raise TooManyRuns
        await self._add(0, order)
        return order.before

    async def kept(self, order: Order, record: RunRecord) -> RunRecord:
        """Of a run that its caller waited for. It is stored only if it has paused."""
        if record.status == "paused":
            try:
                await self._add(0, Order(before=record, today=order.today, deps=order.deps))
            except (
                TooManyRuns,
                Unreachable,
            ) as error:  # Not a refusal, which would tell the caller that nothing has run.
                message = f"The run paused, but cannot be kept: {error}"
                return replace(record, status="failed", error_type=type(error).__name__, error=message)
        return record

    async def get(self, run_id: str, wait: float = 0) -> RunRecord:
        """Waits up to so many seconds for the run to pause or end."""
        deadline, delay = time.monotonic() + wait, _FIRST_POLL
        while True:
            try:
                record = (await self._found(run_id)).record
                if record.status not in ("queued", "running") or time.monotonic() >= deadline:
                    return record
            except Unreachable:
                if time.monotonic() >= deadline:
                    raise
            await asyncio.sleep(min(delay, deadline - time.monotonic()))
            delay = min(delay * 1.5, _LONGEST_POLL)

    async def decide(self, run_id: str, decisions: Mapping[str, JsonValue]) -> RunRecord:
        """After a `ValueError` the run is still paused."""
        leg = await self._found(run_id)
        if leg.record.status != "paused":
            raise NotWaiting(f"The run is {leg.record.status}, and waits for no decision.")
        if leg.number and (decided := _call_ids(leg.order.before) - _call_ids(leg.record)) & decisions.keys():
            raise NotWaiting(f"The call '{min(decided & decisions.keys())}' has been decided already.")
        order = self._hosted(leg.record).order_to_resume(leg.order, leg.record, decisions)
        if not await self._add(leg.number + 1, order):
            raise NotWaiting("Someone else has just decided.")
        return order.before

    async def cancel(self, run_id: str) -> RunRecord:
        """A run that has ended stays as it is."""
        while (leg := await self._found(run_id)).record.status in ("queued", "running", "paused"):
            if leg.record.status == "paused":
                await self._add(leg.number + 1, replace(leg.order, before=replace(leg.record, status="cancelled")))
            else:
                await self._stop(leg)
        return leg.record

    async def _carry_out(self, order: Order, replay: Replay | None = None) -> RunRecord:
        if order.before.status != "queued":
            return order.before
        try:
            return await self._hosted(order.before).carry_out(order, replay)
        except ValueError as error:
            return replace(order.before, status="failed", error_type="AgentError", error=str(error))

    async def _found(self, run_id: str) -> Leg:
        if not _RUN_ID.fullmatch(run_id) or (leg := await self._last(run_id)) is None:
            raise UnknownRun("There is no run with this id.")
        return leg

    def _hosted(self, run: RunRecord) -> Hosted:
        if run.agent not in self.agents:
            raise ValueError(f"This worker does not have the agent '{run.agent}'.")
        return self.agents[run.agent]


def _call_ids(record: RunRecord) -> set[str]:
    return {call.tool_call_id for call in replace(record, status="paused").pending}
