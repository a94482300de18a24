"""Runs that outlive their process. Each segment is a DBOS workflow, and each request and tool call a step of it."""

import asyncio
import logging
import sqlite3
from collections.abc import Awaitable, Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import Context
from datetime import datetime, timedelta
from functools import partial
from math import ceil
from pathlib import Path
from typing import Any, TypeVar

import sqlalchemy
from dbos import DBOS
from dbos import error as errors

from agentc_runtime._host.driver import Driver, Halt
from agentc_runtime._host.replay import Replay
from agentc_runtime._host.runs.conversations import Conversation
from agentc_runtime._host.runs.disk import Disk, handling_errors
from agentc_runtime._host.runs.listing import Filter, RunSummary, Total
from agentc_runtime._host.runs.liveness import PostgresLock, SqliteLock, WorkerLock
from agentc_runtime._host.runs.notices import Notice, PauseHook
from agentc_runtime._host.runs.records import Job, RunRecord, Segment, dumped, loaded_job
from agentc_runtime._host.runs.runs import MOST_QUEUED, Runs, Unreachable
from agentc_runtime._host.runs.segments import APPLICATION, FORMAT, QUEUE, WORKFLOW, Json, workflow_id
from agentc_runtime._host.runs.served_agent import ServedAgent, stopped_record
from agentc_runtime._host.runs.store import Store, url_of
from agentc_runtime._messages.errors import AgentError

T = TypeVar("T")

_LIVENESS_INTERVAL = 2.0
_MOST_UNSAVED = 1_000

_log = logging.getLogger("agentc")


class _Stopped(Halt):
    """DBOS has cancelled the segment, or given it to another worker."""

    def __init__(self, reason: BaseException, driver: Driver | None) -> None:
        self.reason = reason
        self.driver = driver


class DatabaseRuns(Runs):
    """DBOS is one object per process, so only one of these can be open."""

    _is_any_open = False

    def __init__(
        self,
        agents: Mapping[str, ServedAgent],
        concurrency: int,
        database: str | Path,
        *,
        keep: timedelta | None = None,
        on_pause: PauseHook | None = None,
    ) -> None:
        super().__init__(agents, concurrency, keep=keep, on_pause=on_pause)
        self._attended: set[str] = set()
        """The runs that callers wait for in this process."""
        self._unsaved: dict[str, RunRecord] = {}
        """Those of them that ended while the database could not be written."""
        self._url = url_of(database)
        is_file = self._url.get_backend_name() == "sqlite"
        self._lock: WorkerLock = SqliteLock(Path(self._url.database or "")) if is_file else PostgresLock(self._url)
        self._disk = Disk(Path(self._url.database or "")) if is_file else None
        self._working: set[asyncio.Task[Any]] = set()
        self._outage = asyncio.Event()
        self._was_refused = False
        """Whether a query has failed since the last heartbeat, which has yet to notice an outage."""

    async def _open_store(self) -> None:
        if DatabaseRuns._is_any_open:
            raise RuntimeError("This process has a database of runs open already.")
        self._store = Store(self._url, notifies=self._on_pause is not None)
        self._outage, self._has_tables = asyncio.Event(), asyncio.Event()
        DatabaseRuns._is_any_open = True
        try:
            self._lock.claim()
            self._launch()
            await _outside(self._store.open)
            self._has_tables.set()
            await _outside(self._give_up_on_orphans)
            await _outside(DBOS.register_queue, QUEUE, worker_concurrency=self.concurrency, polling_interval_sec=0.25)
        except BaseException as error:
            await self._shut_down(0)
            if isinstance(error, sqlalchemy.exc.DBAPIError | sqlite3.Error | errors.DBOSException):
                reason = str(getattr(error, "orig", error)).partition("\n")[0]
                raise OSError(f"The database of runs cannot be opened: {reason}") from None
            raise
        if self._disk:
            self._disk.watch()
        self._watches = [
            asyncio.create_task(self._catch_up()),
            asyncio.create_task(self._keep_lock()),
            asyncio.create_task(self._take_over_from_the_dead()),
        ]

    def _launch(self) -> None:
        """On the event loop's thread, which DBOS then runs the segments on."""
        DBOS(
            config={
                "name": APPLICATION,
                "system_database_url": self._url.render_as_string(hide_password=False),
                "application_version": FORMAT,
                "executor_id": self._lock.worker,
                "serializer": Json(),
                "log_level": "ERROR",
            }
        )

        @DBOS.workflow(name=WORKFLOW)
        async def segment(job: str) -> str:
            return dumped(await self._work(loaded_job(job)))

        logging.getLogger("dbos").addFilter(_is_not_a_cancellation)
        DBOS.launch()

    async def _close_store(self, drain: float) -> None:
        for watch in self._watches:
            watch.cancel()
        await asyncio.wait(self._watches)
        await self._shut_down(ceil(drain) if self._working else 0)

    async def _shut_down(self, drain: int) -> None:
        if self._disk:  # What still finds no room is carried on with as after a crash.
            self._disk.stop_watching()
        loop = asyncio.get_running_loop()
        # DBOS makes its own pool the loop's, and ends it here.
        with ThreadPoolExecutor(1) as own:
            destroy = partial(DBOS.destroy, destroy_registry=True, workflow_completion_timeout_sec=drain)
            await loop.run_in_executor(own, destroy)
        loop.set_default_executor(ThreadPoolExecutor())
        for task in self._working:
            task.cancel()
        await asyncio.gather(*self._working, return_exceptions=True)
        await asyncio.gather(*self._writes, return_exceptions=True)
        self._store.close()
        self._lock.release()
        DatabaseRuns._is_any_open = False

    async def is_healthy(self) -> bool:
        return await self._disk.has_room() if self._disk else not (self._outage.is_set() or self._was_refused)

    async def _reached(self, function: Callable[..., T], *args: object, **kwargs: object) -> T:
        """DBOS would wait out an outage, with a thread for each caller."""
        if self._outage.is_set():
            raise Unreachable
        answer, outage = _outside(function, *args, **kwargs), asyncio.create_task(self._outage.wait())
        either: list[asyncio.Future[Any]] = [answer, outage]
        try:
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
            if answer.done():
                with suppress(sqlalchemy.exc.OperationalError, sqlalchemy.exc.TimeoutError):
                    return answer.result()
            self._was_refused = True
            raise Unreachable
        finally:
            answer.cancel()
            outage.cancel()

    async def _work(self, job: Job) -> RunRecord:
        task, workflow = asyncio.current_task(), DBOS.workflow_id
        assert task and workflow
        self._working.add(task)
        task.add_done_callback(self._working.discard)
        await self._has_tables.wait()  # DBOS takes up the runs that were cut off as soon as it is launched.
        if job.before.status == "queued":
            task.add_done_callback(lambda _: self._write(self._note_ending(job.before.id)))
            with suppress(Unreachable):
                await self._reached(self._store.note, int(workflow.rpartition("-")[2]), job.record("running"))
        steps = await _outside(DBOS.list_workflow_steps, workflow)
        for _ in range(max((step["function_id"] for step in steps), default=0)):
            DBOS.reserve_step()  # New steps are numbered after the stored ones, which are found by name.
        recorded = {step["function_name"]: step["output"] for step in steps if isinstance(step["output"], str)}
        try:
            record = await self._carry_out(job, Replay(job.before.id, job.today, recorded, self._step))
        except _Stopped as stopped:
            if isinstance(stopped.reason, errors.DBOSWorkflowCancelledError):
                with suppress(Unreachable):
                    await self._keep_cancelled(job.before.id, stopped.driver)
            raise stopped.reason from None
        if self._disk:
            self._disk.note_ending(task)
        return record

    async def _note_ending(self, run_id: str) -> None:
        with suppress(Unreachable):
            await self._last(run_id)

    async def _step(self, name: str, work: Callable[[], Awaitable[str]]) -> str:
        has_started, text = False, None

        async def step() -> str:
            nonlocal has_started, text
            if not has_started:
                has_started = True
                text = await work()
            if text is None:
                error = AgentError("The database failed while a step was under way. It may have taken effect.")
                error._ends = "*"
                raise error
            return text

        def store() -> Awaitable[str]:
            return DBOS.run_step_async({"name": name, "preemptible": True}, step)

        run_id = (DBOS.workflow_id or "").partition("-")[0]
        try:
            return await (self._disk.once_there_is_room(store) if self._disk else store())
        except errors.DBOSBaseException as reason:
            raise _Stopped(reason, self._under_way.get(run_id)) from None

    async def _keep_cancelled(self, run_id: str, driver: Driver | None) -> None:
        """A cancelled workflow has no outcome, so what it had done is kept as a further segment."""
        segment = await self._last(run_id) if driver else None
        if segment and segment.record.status == "cancelled" and segment.job.before.status == "queued":
            await self._add(
                segment.number + 1, segment.job.only_keeping(stopped_record(segment.job, driver, "cancelled"))
            )

    async def _add(self, number: int, job: Job) -> bool:
        is_added = await self._reached(self._store.add, number, job)
        self._attended.discard(job.before.id)
        await _outside(DBOS.wake_queue, QUEUE)
        return is_added

    async def _last(self, run_id: str) -> Segment | None:
        return await self._reached(self._store.last, run_id)

    async def _begin(self, job: Job) -> None:
        self._attended.add(job.before.id)
        try:
            await self._reached(self._store.begin, job, self._lock.worker)
        except BaseException as error:
            if job.before.conversation or not isinstance(error, Unreachable):  # Other runs need no database.
                self._attended.discard(job.before.id)
                raise

    async def _end(self, record: RunRecord) -> None:
        try:
            await self._reached(self._store.end, record)
            self._unsaved.pop(record.id, None)
        except Unreachable:
            if len(self._unsaved) < _MOST_UNSAVED:
                self._unsaved[record.id] = record
        finally:
            self._attended.discard(record.id)

    async def _list(self, wanted: Filter, before: tuple[int, str] | None, count: int) -> Sequence[RunSummary]:
        return await self._reached(self._store.page, wanted, before, count)

    async def _totals(self, wanted: Filter) -> Sequence[Total]:
        return await self._reached(self._store.totals, wanted)

    async def _add_conversation(self, conversation: Conversation) -> None:
        await self._reached(self._store.add_conversation, conversation)

    async def _conversation(self, conversation_id: str) -> Conversation | None:
        return await self._reached(self._store.conversation, conversation_id)

    async def _delete_conversation(self, conversation_id: str) -> None:
        await self._reached(self._store.delete_conversation, conversation_id)

    async def _purge(self, before: datetime) -> None:
        await self._reached(self._store.purge_conversations, before)
        while await self._reached(self._store.purge_runs, before):
            pass

    async def _due_notices(self) -> Sequence[Notice]:
        return await self._reached(self._store.due_notices)

    async def _note_sent(self, notice: Notice, *, was_taken: bool) -> None:
        await self._reached(self._store.note_sent, notice, was_taken=was_taken)

    async def _stop(self, segment: Segment) -> None:
        driver = self._under_way.get(segment.record.id)
        await self._reached(DBOS.cancel_workflow, workflow_id(segment.record.id, segment.number))
        await self._keep_cancelled(segment.record.id, driver or self._under_way.get(segment.record.id))

    async def _is_full(self) -> bool:
        beyond = await self._reached(
            DBOS.list_queued_workflows, queue_name=QUEUE, offset=MOST_QUEUED - 1, limit=1, load_input=False
        )
        return bool(beyond)

    async def _keep_lock(self) -> None:
        """Apart from the search for dead workers, which DBOS holds up during an outage."""
        while True:
            await asyncio.sleep(_LIVENESS_INTERVAL)
            try:
                await _outside(self._lock.claim)
                self._outage.clear()
                self._was_refused = False
            except sqlalchemy.exc.SQLAlchemyError as error:
                if not self._outage.is_set():
                    _log.warning("The database of runs cannot be reached: %s", type(error).__name__)
                self._outage.set()

    async def _catch_up(self) -> None:
        """Writes what a crash or an outage has kept from being written."""
        while True:
            await asyncio.sleep(_LIVENESS_INTERVAL)
            try:
                with suppress(Unreachable):
                    for record in [*self._unsaved.values()]:
                        await self._end(record)
                    await self._reached(self._give_up_on_orphans)
                    await self._reached(self._store.catch_up)
            except Exception as error:
                _log.warning("The list of runs cannot be brought up to date: %s", type(error).__name__)

    def _give_up_on_orphans(self) -> None:
        """A run that its caller waited for ends with its worker, and must not go on holding a conversation."""
        attended = self._store.attended()
        gone = {worker for worker in {worker for _, worker in attended} if self._lock.is_gone(worker)}
        for run_id, worker in attended:
            is_lost = worker == self._lock.worker and run_id not in self._attended and run_id not in self._unsaved
            if is_lost or worker in gone:
                self._store.give_up(run_id)

    async def _take_over_from_the_dead(self) -> None:
        def recover() -> None:
            under_way = DBOS.list_workflows(status="PENDING", name=WORKFLOW, load_input=False, load_output=False)
            workers = {segment.executor_id for segment in under_way if segment.executor_id}
            if gone := [worker for worker in workers if self._lock.is_gone(worker)]:
                DBOS.recover_workflows(gone)

        while True:
            try:
                await _outside(recover)
            except (sqlalchemy.exc.SQLAlchemyError, errors.DBOSException) as error:
                _log.warning("The runs of dead workers cannot be taken over: %s", type(error).__name__)
            await asyncio.sleep(_LIVENESS_INTERVAL)


def _is_not_a_cancellation(record: logging.LogRecord) -> bool:
    """DBOS logs one as an error."""
    return not (record.exc_info and isinstance(record.exc_info[1], errors.DBOSAwaitedWorkflowCancelledError))


def _outside(function: Callable[..., T], *args: object, **kwargs: object) -> asyncio.Future[T]:
    """Off the event loop, and outside any workflow, of which DBOS would make the call a step."""
    call = handling_errors()(partial(function, *args, **kwargs))
    return asyncio.get_running_loop().run_in_executor(None, Context().run, call)
