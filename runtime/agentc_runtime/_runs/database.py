"""Runs that outlive their process. Each leg is a DBOS workflow, and each request and tool call a step of it."""

import asyncio
import json
import logging
import sqlite3
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import Context
from dataclasses import replace
from functools import partial
from itertools import count
from math import ceil
from pathlib import Path
from typing import Any, TypeVar

import sqlalchemy
from dbos import DBOS, Serializer, WorkflowStatus
from dbos import error as errors

from agentc_runtime._replay import Replay
from agentc_runtime._runs.hosted import Hosted
from agentc_runtime._runs.presence import Alone, AmongOthers, Presence
from agentc_runtime._runs.records import Leg, Order, RunRecord, dumped, loaded_order, loaded_record
from agentc_runtime._runs.runs import MOST_QUEUED, Runs, Unreachable

T = TypeVar("T")

_NAME = "agentc"
# DBOS gives a workflow only to workers of its own version, and by default derives that from their code.
_FORMAT = "agentc-runs-1"
_LEG, _QUEUE = "agentc-leg", "agentc-runs"
_ROLL_CALL = 2.0
_LEGS_AT_ONCE = 10

_log = logging.getLogger("agentc")


class DatabaseRuns(Runs):
    """DBOS is one object per process, so only one of these can be open."""

    _is_any_open = False

    def __init__(self, agents: Mapping[str, Hosted], concurrency: int, database: str | Path) -> None:
        super().__init__(agents, concurrency)
        self._url = _url_of(database)
        is_file = self._url.get_backend_name() == "sqlite"
        self._presence: Presence = Alone(Path(self._url.database or "")) if is_file else AmongOthers(self._url)
        self._working: set[asyncio.Task[Any]] = set()
        self._outage = asyncio.Event()

    async def open(self) -> None:
        """Raises `OSError` if the database cannot be used."""
        if DatabaseRuns._is_any_open:
            raise RuntimeError("This process has a database of runs open already.")
        DatabaseRuns._is_any_open = True
        try:
            self._presence.claim()
            self._launch()
            await _outside(DBOS.register_queue, _QUEUE, worker_concurrency=self.concurrency, polling_interval_sec=0.25)
        except BaseException as error:
            await self._shut_down(0)
            if isinstance(error, sqlalchemy.exc.DBAPIError | sqlite3.Error | errors.DBOSException):
                reason = str(getattr(error, "orig", error)).partition("\n")[0]
                raise OSError(f"The database of runs cannot be opened: {reason}") from None
            raise
        self._outage = asyncio.Event()
        self._watches = [
            asyncio.create_task(self._stay_present()),
            asyncio.create_task(self._take_over_from_the_dead()),
        ]

    def _launch(self) -> None:
        """On the event loop's thread, which DBOS then runs the legs on."""
        DBOS(
            config={
                "name": _NAME,
                "system_database_url": self._url.render_as_string(hide_password=False),
                "application_version": _FORMAT,
                "executor_id": self._presence.worker,
                "serializer": _Json(),
                "log_level": "ERROR",
            }
        )

        @DBOS.workflow(name=_LEG)
        async def leg(order: str) -> str:
            return dumped(await self._work(loaded_order(order)))

        logging.getLogger("dbos").addFilter(_is_not_a_cancellation)
        DBOS.launch()

    async def close(self, drain: float) -> None:
        for watch in self._watches:
            watch.cancel()
        await asyncio.wait(self._watches)
        await self._shut_down(ceil(drain) if self._working else 0)

    async def _shut_down(self, drain: int) -> None:
        loop = asyncio.get_running_loop()
        # DBOS makes its own pool the loop's, and ends it here.
        with ThreadPoolExecutor(1) as own:
            destroy = partial(DBOS.destroy, destroy_registry=True, workflow_completion_timeout_sec=drain)
            await loop.run_in_executor(own, destroy)
        loop.set_default_executor(ThreadPoolExecutor())
        for task in self._working:
            task.cancel()
        await asyncio.gather(*self._working, return_exceptions=True)
        self._presence.release()
        DatabaseRuns._is_any_open = False

    async def is_healthy(self) -> bool:
        return not self._outage.is_set()

    async def _reached(self, function: Callable[..., T], *args: object, **kwargs: object) -> T:
        """DBOS would wait out an outage, with a thread for each caller."""
        if self._outage.is_set():
            raise Unreachable
        answer, outage = _outside(function, *args, **kwargs), asyncio.create_task(self._outage.wait())
        either: list[asyncio.Future[Any]] = [answer, outage]
        try:
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
            if answer.done():
                with suppress(sqlalchemy.exc.OperationalError):
                    return answer.result()
            raise Unreachable
        finally:
            answer.cancel()
            outage.cancel()

    async def _work(self, order: Order) -> RunRecord:
        task, workflow = asyncio.current_task(), DBOS.workflow_id
        assert task and workflow
        self._working.add(task)
        task.add_done_callback(self._working.discard)
        steps = await _outside(DBOS.list_workflow_steps, workflow)
        for _ in range(max((step["function_id"] for step in steps), default=0)):
            DBOS.reserve_step()  # New steps are numbered after the stored ones, which are found by name.
        recorded = {step["function_name"]: step["output"] for step in steps if isinstance(step["output"], str)}
        return await self._carry_out(order, Replay(order.before.id, order.today, recorded, _step))

    async def _add(self, number: int, order: Order) -> bool:
        def enqueue() -> None:
            DBOS.enqueue_workflow_with_options(
                {
                    "workflow_name": _LEG,
                    "queue_name": _QUEUE,
                    "workflow_id": _workflow(order.before.id, number),
                    "workflow_id_reuse_policy": "reject",
                    "app_version": _FORMAT,
                },
                dumped(order),
            )
            DBOS.wake_queue(_QUEUE)

        try:
            await self._reached(enqueue)
        except errors.DBOSWorkflowIDInUseError:
            return False
        return True

    async def _last(self, run_id: str) -> Leg | None:
        return await self._reached(_last_leg, run_id)

    async def _stop(self, leg: Leg) -> None:
        await self._reached(DBOS.cancel_workflow, _workflow(leg.record.id, leg.number))

    async def _is_full(self) -> bool:
        beyond = await self._reached(
            DBOS.list_queued_workflows, queue_name=_QUEUE, offset=MOST_QUEUED - 1, limit=1, load_input=False
        )
        return bool(beyond)

    async def _stay_present(self) -> None:
        """Apart from the roll call, which DBOS holds up during an outage."""
        while True:
            await asyncio.sleep(_ROLL_CALL)
            try:
                await _outside(self._presence.claim)
                self._outage.clear()
            except sqlalchemy.exc.SQLAlchemyError as error:
                if not self._outage.is_set():
                    _log.warning("The database of runs cannot be reached: %s", type(error).__name__)
                self._outage.set()

    async def _take_over_from_the_dead(self) -> None:
        def call_the_roll() -> None:
            under_way = DBOS.list_workflows(status="PENDING", name=_LEG, load_input=False, load_output=False)
            workers = {leg.executor_id for leg in under_way if leg.executor_id}
            if gone := [worker for worker in workers if self._presence.is_gone(worker)]:
                DBOS.recover_workflows(gone)

        while True:
            try:
                await _outside(call_the_roll)
            except (sqlalchemy.exc.SQLAlchemyError, errors.DBOSException) as error:
                _log.warning("The runs of dead workers cannot be taken over: %s", type(error).__name__)
            await asyncio.sleep(_ROLL_CALL)


def _is_not_a_cancellation(record: logging.LogRecord) -> bool:
    """DBOS logs one as an error."""
    return not (record.exc_info and isinstance(record.exc_info[1], errors.DBOSAwaitedWorkflowCancelledError))


async def _step(name: str, work: Callable[[], Awaitable[str]]) -> str:
    async def step() -> str:
        return await work()

    return await DBOS.run_step_async({"name": name, "preemptible": True}, step)


def _last_leg(run_id: str) -> Leg | None:
    """By exact ids, which the database has an index for. Each leg holds the history, so only the last is loaded."""
    number = -1
    for first in count(0, _LEGS_AT_ONCE):
        numbers = {_workflow(run_id, each): each for each in range(first, first + _LEGS_AT_ONCE)}
        legs = DBOS.list_workflows(workflow_ids=[*numbers], load_input=False, load_output=False)
        number = max((numbers[leg.workflow_id] for leg in legs), default=number)
        if len(legs) < _LEGS_AT_ONCE:
            break
    found = DBOS.list_workflows(workflow_ids=[_workflow(run_id, number)])
    if not found or found[0].input is None:
        return None
    order = loaded_order(found[0].input["args"][0])
    return Leg(number, order, _record(found[0], order.before))


def _record(leg: WorkflowStatus, before: RunRecord) -> RunRecord:
    if before.status != "queued":
        return before
    match leg.status:
        case "SUCCESS":
            return loaded_record(str(leg.output))
        case "PENDING":
            return replace(before, status="running")
        case "CANCELLED":
            return replace(before, status="cancelled")
        case "MAX_RECOVERY_ATTEMPTS_EXCEEDED":
            return replace(before, status="failed", error_type="AgentError", error="Its workers died too often.")
        case "ERROR":
            return replace(before, status="failed", error_type="AgentError", error="The worker's log says why.")
    return before


def _workflow(run_id: str, number: int) -> str:
    return f"{run_id}-{number}"


def _outside(function: Callable[..., T], *args: object, **kwargs: object) -> asyncio.Future[T]:
    """Off the event loop, and outside any workflow, of which DBOS would make the call a step."""
    return asyncio.get_running_loop().run_in_executor(None, Context().run, partial(function, *args, **kwargs))


def _url_of(database: str | Path) -> sqlalchemy.URL:
    if "://" not in str(database):
        return sqlalchemy.URL.create("sqlite", database=str(Path(database).resolve()))
    with suppress(sqlalchemy.exc.ArgumentError, ValueError):
        url = sqlalchemy.make_url(str(database))
        if url.get_backend_name() in ("postgres", "postgresql") and url.database:
            return url.set(drivername="postgresql")
    raise ValueError("The database is the path of a SQLite file, or postgresql://USER:PASSWORD@HOST/NAME.")


class _Json(Serializer):
    """DBOS's own is pickle, through which whoever can write to the database could run code."""

    def serialize(self, data: object) -> str:
        return json.dumps(data, default=lambda error: type(error).__name__)

    def deserialize(self, serialized_data: str) -> object:
        return json.loads(serialized_data)

    def name(self) -> str:
        return "agentc_json"
