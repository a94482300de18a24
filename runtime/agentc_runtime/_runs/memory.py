"""Runs that last as long as the process."""

import asyncio
from collections import OrderedDict
from collections.abc import Mapping
from contextvars import Context
from dataclasses import replace

from agentc_runtime._runs.hosted import Hosted
from agentc_runtime._runs.records import Leg, Order, RunRecord
from agentc_runtime._runs.runs import MOST_QUEUED, Runs, TooManyRuns

_MOST_ENDED = 1_000


class MemoryRuns(Runs):
    def __init__(self, agents: Mapping[str, Hosted], concurrency: int) -> None:
        super().__init__(agents, concurrency)
        self._open: dict[str, Leg] = {}
        self._ended = OrderedDict[str, Leg]()
        self._tasks: dict[str, asyncio.Task[None]] = {}

    async def open(self) -> None:
        self._places = asyncio.Semaphore(self.concurrency)

    async def close(self, drain: float) -> None:
        if tasks := [*self._tasks.values()]:
            await asyncio.wait(tasks, timeout=drain)
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)

    async def is_healthy(self) -> bool:
        return True

    async def _add(self, number: int, order: Order) -> bool:
        run_id = order.before.id
        if (last := await self._last(run_id)) and last.number >= number:
            return False
        if last is None and await self._is_full():
            raise TooManyRuns
        leg = self._note(Leg(number, order, order.before), order.before)
        if order.before.status == "queued":
            self._tasks[run_id] = asyncio.create_task(self._work(leg), context=Context())
        return True

    async def _last(self, run_id: str) -> Leg | None:
        return self._open.get(run_id) or self._ended.get(run_id)

    async def _stop(self, leg: Leg) -> None:
        self._note(leg, replace(leg.order.before, status="cancelled"))
        self._tasks.pop(leg.record.id).cancel()

    async def _is_full(self) -> bool:
        return len(self._open) >= MOST_QUEUED

    async def _work(self, leg: Leg) -> None:
        async with self._places:
            self._note(leg, replace(leg.record, status="running"))
            record = await self._carry_out(leg.order)
        if self._tasks.pop(record.id, None):  # A tool may have swallowed the cancellation.
            self._note(leg, record)

    def _note(self, leg: Leg, record: RunRecord) -> Leg:
        self._open[record.id] = leg = replace(leg, record=record)
        if record.status in ("completed", "failed", "cancelled"):
            self._ended[record.id] = self._open.pop(record.id)
            if len(self._ended) > _MOST_ENDED:
                self._ended.popitem(last=False)
        return leg
