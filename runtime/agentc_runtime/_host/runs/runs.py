"""Starting, following, deciding and cancelling runs, wherever their segments are kept."""

import asyncio
import logging
import re
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Coroutine, Mapping, Sequence
from contextlib import suppress
from contextvars import Context
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any, TypeVar
from uuid import uuid4

import httpx
from pydantic import JsonValue

from agentc_runtime._host.driver import Driver
from agentc_runtime._host.replay import Replay
from agentc_runtime._host.runs.conversations import Conversation, UnknownConversation
from agentc_runtime._host.runs.listing import LONGEST_PAGE, PAGE, Filter, Page, RunSummary, Total, read_cursor
from agentc_runtime._host.runs.notices import Notice, PauseHook
from agentc_runtime._host.runs.records import NO_SEGMENT, UNDER_WAY, Job, RunRecord, Segment, Status
from agentc_runtime._host.runs.served_agent import ServedAgent, stopped_record

T = TypeVar("T")

MOST_QUEUED = 10_000
NO_SUCH_RUN = "There is no run with this id."
_ID = re.compile(r"[0-9a-f]{32}")
_FIRST_POLL, _LONGEST_POLL = 0.02, 0.5
_NOTICE_POLL, _PURGE_INTERVAL = 0.5, 60.0

_log = logging.getLogger("agentc")


class UnknownRun(LookupError):
    """There is no run with this id."""


class NotWaiting(Exception):
    """The run is not paused, perhaps because someone else has just decided."""


class TooManyRuns(Exception):
    """The run was not stored, because too many are waiting."""

    def __str__(self) -> str:
        return super().__str__() or f"{MOST_QUEUED:,} runs are waiting already."


class Unreachable(ConnectionError):
    """What was under way may still take effect when the database is back."""

    def __str__(self) -> str:
        return "The database of runs cannot be reached."


class Runs(ABC):
    def __init__(
        self,
        agents: Mapping[str, ServedAgent],
        concurrency: int,
        *,
        keep: timedelta | None = None,
        on_pause: PauseHook | None = None,
    ) -> None:
        self.agents = agents
        self.concurrency = concurrency
        self._keep = keep
        self._on_pause = on_pause
        self._under_way: dict[str, Driver] = {}
        """The segments that this process is carrying out, by their run's id."""
        self.on_progress: Callable[[RunRecord, RunRecord, float | None], None] = lambda *_: None
        """Gets a run before and after what this process has done with it, and the seconds until it paused or ended."""
        self._chores: list[asyncio.Task[None]] = []
        self._writes: set[asyncio.Task[Any]] = set()

    async def open(self) -> None:
        """Raises `OSError` if the database cannot be used."""
        await self._open_store()
        if self._keep is not None:
            self._chores.append(asyncio.create_task(self._remove_the_old(self._keep)))
        if self._on_pause:
            self._chores.append(asyncio.create_task(self._send_notices(self._on_pause)))

    async def close(self, drain: float) -> None:
        """Gives the segments that are under way so many seconds to end."""
        for chore in self._chores:
            chore.cancel()
        await asyncio.gather(*self._chores, *self._writes, return_exceptions=True)
        self._chores.clear()
        await self._close_store(drain)

    @abstractmethod
    async def _open_store(self) -> None: ...

    @abstractmethod
    async def _close_store(self, drain: float) -> None: ...

    @abstractmethod
    async def is_healthy(self) -> bool: ...

    @abstractmethod
    async def _add(self, number: int, job: Job) -> bool:
        """False if the run has a segment of this number already. A new run takes its conversation, or is refused."""

    @abstractmethod
    async def _last(self, run_id: str) -> Segment | None: ...

    @abstractmethod
    async def _stop(self, segment: Segment) -> None:
        """Does nothing to one that has ended."""

    @abstractmethod
    async def _is_full(self) -> bool: ...

    @abstractmethod
    async def _begin(self, job: Job) -> None:
        """Notes a run that its caller waits for, which takes its conversation or is refused."""

    @abstractmethod
    async def _end(self, record: RunRecord) -> None:
        """Notes that such a run has ended without a pause."""

    @abstractmethod
    async def _list(self, wanted: Filter, before: tuple[int, str] | None, count: int) -> Sequence[RunSummary]: ...

    @abstractmethod
    async def _totals(self, wanted: Filter) -> Sequence[Total]: ...

    @abstractmethod
    async def _add_conversation(self, conversation: Conversation) -> None: ...

    @abstractmethod
    async def _conversation(self, conversation_id: str) -> Conversation | None: ...

    @abstractmethod
    async def _delete_conversation(self, conversation_id: str) -> None:
        """Raises `ConversationBusy`."""

    @abstractmethod
    async def _purge(self, before: datetime) -> None:
        """Removes the runs that ended before then, and the conversations that have been idle since."""

    @abstractmethod
    async def _due_notices(self) -> Sequence[Notice]: ...

    @abstractmethod
    async def _note_sent(self, notice: Notice, *, was_taken: bool) -> None: ...

    async def start(self, job: Job, caller: str | None = None) -> RunRecord:
        if await self._is_full():
            raise TooManyRuns
        job = replace(job, before=replace(job.before, caller=caller))
        await self._add(0, job)
        return job.before

    async def attend(self, job: Job, caller: str | None = None) -> "Attended":
        """Begins a run that its caller waits for."""
        job = replace(job, before=replace(job.before, caller=caller))
        await self._begin(job)
        return Attended(self, job)

    async def list(
        self,
        agents: Collection[str] | None = None,
        status: Status | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
        caller: str | None = None,
        limit: int = PAGE,
        cursor: str | None = None,
    ) -> Page:
        """Newest first, and by default of all served agents and all callers. Raises `ValueError`."""
        if not 1 <= limit <= LONGEST_PAGE:
            raise ValueError(f"'limit' is a whole number from 1 to {LONGEST_PAGE}.")
        wanted = Filter(agents=self._among(agents), status=status, since=since, until=until, caller=caller)
        return Page.of(await self._list(wanted, read_cursor(cursor), limit + 1), limit)

    async def totals(
        self,
        agents: Collection[str] | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
        caller: str | None = None,
    ) -> Sequence[Total]:
        """By day and then by agent."""
        return sorted(await self._totals(Filter(agents=self._among(agents), since=since, until=until, caller=caller)))

    async def new_conversation(self, agent: str, caller: str | None = None) -> Conversation:
        now = datetime.now(UTC)
        conversation = Conversation(id=uuid4().hex, agent=agent, caller=caller, created_at=now, updated_at=now)
        await self._add_conversation(conversation)
        return conversation

    async def conversation(self, agent: str, conversation_id: str, caller: str | None = None) -> Conversation:
        """That of another agent or caller is as unknown as one that does not exist."""
        found = await self._conversation(conversation_id) if _ID.fullmatch(conversation_id) else None
        if found is None or (found.agent, found.caller) != (agent, caller):
            raise UnknownConversation
        return found

    async def delete_conversation(self, agent: str, conversation_id: str, caller: str | None = None) -> None:
        await self._delete_conversation((await self.conversation(agent, conversation_id, caller)).id)

    async def get(self, run_id: str, wait: float = 0) -> RunRecord:
        """Waits up to so many seconds for the run to pause or end."""
        deadline, delay = time.monotonic() + wait, _FIRST_POLL
        while True:
            try:
                record = (await self._found(run_id)).record
                if record.status not in UNDER_WAY or time.monotonic() >= deadline:
                    return record
            except Unreachable:
                if time.monotonic() >= deadline:
                    raise
            await asyncio.sleep(min(delay, deadline - time.monotonic()))
            delay = min(delay * 1.5, _LONGEST_POLL)

    async def decide(self, run_id: str, decisions: Mapping[str, JsonValue], by: str | None = None) -> RunRecord:
        """After a `ValueError` the run is still paused."""
        segment = await self._found(run_id)
        if segment.record.status != "paused":
            raise NotWaiting(f"The run is {segment.record.status}, and waits for no decision.")
        if segment.number and (decided := _call_ids(segment.job.before) - _call_ids(segment.record)) & decisions.keys():
            raise NotWaiting(f"The call '{min(decided & decisions.keys())}' has been decided already.")
        job = self._served(segment.record).job_to_resume(segment.job, segment.record, decisions, by)
        if not await self._add(segment.number + 1, job):
            raise NotWaiting("Someone else has just decided.")
        return job.before

    async def cancel(self, run_id: str) -> RunRecord:
        """A run that has ended stays as it is."""
        has_asked = False
        while (segment := await self._found(run_id)).record.status in ("queued", "running", "paused"):
            if segment.number == NO_SEGMENT:
                raise NotWaiting("The caller of this run is waiting for it. It stops when that caller leaves.")
            has_asked = True
            if segment.record.status == "paused":
                has_asked = await self._add(
                    segment.number + 1, segment.job.only_keeping(replace(segment.record, status="cancelled"))
                )
            else:
                await self._stop(segment)
        if has_asked and segment.record.status == "cancelled":
            self.on_progress(segment.record, segment.record, None)
        return segment.record

    async def _carry_out(self, job: Job, replay: Replay | None = None) -> RunRecord:
        if job.before.status != "queued":
            return job.before
        run_id, started, driver = job.before.id, time.monotonic(), None
        try:
            served = self._served(job.before)
            driver = self._under_way[run_id] = served.driver(job, replay)
            record = await served.run(job, driver)
        except ValueError as error:
            record = replace(job.record("failed"), error_type="AgentError", error=str(error))
        except BaseException:
            if driver:  # What a stopped run has used was paid for.
                self.on_progress(job.before, replace(job.before, usage=driver.outcome.usage), None)
            raise
        finally:
            self._under_way.pop(run_id, None)
        self.on_progress(job.before, record, time.monotonic() - started)
        return record

    async def _found(self, run_id: str) -> Segment:
        if not _ID.fullmatch(run_id) or (segment := await self._last(run_id)) is None:
            raise UnknownRun(NO_SUCH_RUN)
        return segment

    def _served(self, run: RunRecord) -> ServedAgent:
        if run.agent not in self.agents:
            raise ValueError(f"This worker does not have the agent '{run.agent}'.")
        return self.agents[run.agent]

    def _among(self, agents: Collection[str] | None) -> Collection[str]:
        return [name for name in self.agents if agents is None or name in agents]

    def _write(self, work: Coroutine[object, object, T]) -> asyncio.Task[T]:
        """It goes on if a caller leaves, and `close` waits for it."""
        task = asyncio.create_task(work, context=Context())
        self._writes.add(task)
        task.add_done_callback(self._writes.discard)
        return task

    async def _kept(self, job: Job, record: RunRecord) -> RunRecord:
        if record.status == "paused":
            try:
                await self._add(0, job.only_keeping(record))
                return record
            except (TooManyRuns, Unreachable) as error:  # A refusal would tell the caller that nothing has run.
                message = f"The run paused, but cannot be kept: {error}"
                record = replace(record, status="failed", error_type=type(error).__name__, error=message)
        await self._end(record)
        return record

    async def _remove_the_old(self, keep: timedelta) -> None:
        while True:
            try:
                with suppress(Unreachable, OverflowError):
                    await self._purge(datetime.now(UTC) - keep)
            except Exception as error:
                _log.warning("Old runs cannot be removed: %s", type(error).__name__)
            await asyncio.sleep(min(max(keep.total_seconds(), 1), _PURGE_INTERVAL))

    async def _send_notices(self, hook: PauseHook) -> None:
        async def send(notice: Notice) -> None:
            await self._note_sent(notice, was_taken=await hook.send(client, notice))

        async with httpx.AsyncClient() as client:
            while True:
                due: Sequence[Notice] = ()
                try:
                    with suppress(Unreachable):
                        due = await self._due_notices()
                except Exception as error:
                    _log.warning("The notices of pauses cannot be read: %s", type(error).__name__)
                await asyncio.gather(*map(send, due), return_exceptions=True)  # What is not noted as sent stays due.
                await asyncio.sleep(0 if due else _NOTICE_POLL)


class Attended:
    """A run that its caller waits for. Call `run`, or else drive it, call `finish`, and in any case `leave`."""

    def __init__(self, runs: Runs, job: Job) -> None:
        self._runs, self._job, self._served = runs, job, runs._served(job.before)
        self.driver = self._served.driver(job)
        self._started = time.monotonic()
        self._storing: asyncio.Task[RunRecord] | None = None

    async def run(self) -> RunRecord:
        try:
            await self.driver.run()
            return await self.finish()
        finally:
            self.leave()

    async def finish(self) -> RunRecord:
        self._storing = self._store(self._served.record(self._job, self.driver))
        return await asyncio.shield(self._storing)

    def leave(self) -> None:
        """A run that has not finished counts as cancelled."""
        if self._storing is None:
            self._storing = self._store(stopped_record(self._job, self.driver, "cancelled"))

    def _store(self, record: RunRecord) -> asyncio.Task[RunRecord]:
        self._runs.on_progress(self._job.before, record, time.monotonic() - self._started)
        return self._runs._write(self._runs._kept(self._job, record))


def _call_ids(record: RunRecord) -> set[str]:
    return {call.tool_call_id for call in replace(record, status="paused").pending}
