"""What a database holds of runs and conversations. It needs no worker, so a command can use it beside a server.

The segments say what is true. A run's row is written in one transaction with each new segment. How a segment ended is
copied to the row afterwards, by its worker, by whoever reads the run, or after a crash by `catch_up`.
"""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from functools import cache
from heapq import nlargest
from pathlib import Path
from typing import Any

import sqlalchemy
from dbos import DBOSClient, EnqueueOptions
from dbos import error as errors
from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, Connection, func, select
from sqlalchemy.dialects import postgresql, sqlite

from agentc_runtime._host.runs.conversations import Conversation, ConversationBusy, UnknownConversation, history_after
from agentc_runtime._host.runs.listing import Filter, RunSummary, Total, microseconds, time_at
from agentc_runtime._host.runs.liveness import CONNECTING
from agentc_runtime._host.runs.notices import AT_ONCE, TIMEOUT, Notice
from agentc_runtime._host.runs.records import (
    ENDED,
    NO_SEGMENT,
    UNDER_WAY,
    Job,
    RunRecord,
    Segment,
    dumped,
    loaded_record,
)
from agentc_runtime._host.runs.segments import APPLICATION, FORMAT, QUEUE, WORKFLOW, Json, last_segment, workflow_id
from agentc_runtime._host.runs.tables import Tables
from agentc_runtime._messages.usage import Usage, settled

_CONNECTIONS = 8
# A prepared statement gets one plan for all values, which may search the whole table for a rare agent's runs.
_UNPREPARED = {**CONNECTING, "prepare_threshold": None}
_BATCH = 500
_DAY = 86_400 * 10**6
_COST_DIGITS = 9
_AS_LISTED = {"ENQUEUED": "queued", "PENDING": "running"}

_log = logging.getLogger("agentc")


class Store:
    """Every method blocks. With `notifies`, each pause leaves a notice to be sent."""

    def __init__(self, url: sqlalchemy.URL, *, notifies: bool = False) -> None:
        self._is_file = url.get_backend_name() == "sqlite"
        self._notifies = notifies
        self._engine = sqlalchemy.create_engine(
            url if self._is_file else url.set(drivername="postgresql+psycopg"),
            connect_args={"timeout": 30, "isolation_level": "IMMEDIATE"} if self._is_file else _UNPREPARED,
            pool_size=_CONNECTIONS,
            max_overflow=0,
            pool_pre_ping=not self._is_file,
            hide_parameters=True,
        )
        self._tables = Tables(None if self._is_file else "dbos")
        self._runs, self._conversations = self._tables.runs, self._tables.conversations
        self._dbos = DBOSClient(
            system_database_engine=self._engine,
            serializer=Json(),
            application_name=APPLICATION,
            lazy=True,
            retry_connection_errors=False,
        )

    def open(self) -> None:
        """Once DBOS has made its own tables. Runs that the first release stored get their rows here."""
        self._tables.create(self._engine)
        workflows = self._tables.workflows.c
        run_id = func.substr(workflows.workflow_uuid, 1, 32)
        has_row = sqlalchemy.exists().where(self._runs.c.id == run_id)
        missing = sorted({row[0] for row in self._read(select(run_id).where(workflows.name == WORKFLOW, ~has_row))})
        for first in range(0, len(missing), _BATCH):
            if rows := [row for id_ in missing[first : first + _BATCH] if (row := self._row_from_segments(id_))]:
                with self._engine.begin() as database:
                    database.execute(self._insert(self._runs), rows)

    def _row_from_segments(self, run_id: str) -> dict[str, object] | None:
        try:
            if (last := last_segment(self._dbos, run_id)) is None:
                return None
        except ValueError as error:
            _log.warning("Run %s cannot be listed. %s", run_id, error)
            return None
        ids = [workflow_id(run_id, number) for number in (0, last.number)]
        ends = self._dbos.list_workflows(workflow_ids=ids, load_input=False, load_output=False)
        times = [1000 * at for each in ends for at in (each.created_at, each.updated_at) if at]
        return _row(last.record, last.number) | {"created_at": min(times), "updated_at": max(times)}

    def close(self) -> None:
        self._dbos.destroy()
        self._engine.dispose()

    def add(self, number: int, job: Job) -> bool:
        """False if the run has a segment of this number already."""
        options: EnqueueOptions = {
            "workflow_name": WORKFLOW,
            "queue_name": QUEUE,
            "workflow_id": workflow_id(job.before.id, number),
            "workflow_id_reuse_policy": "reject",
            "app_version": FORMAT,
        }
        row, text = _row(job.before, number), dumped(job)
        try:
            with self._engine.begin() as database:
                if number == 0 and self._is_new(database, row):
                    self._take_conversation(database, job)
                elif not self._update(database, row, self._runs.c.segment < number):
                    return False
                self._follow_up(database, job.before, number)
                self._dbos.enqueue_in_transaction(database, options, text)
        except errors.DBOSWorkflowIDInUseError:
            return False
        return True

    def begin(self, job: Job, worker: str) -> None:
        """Of a run that its caller waits for."""
        run = job.record("running")
        with self._engine.begin() as database:
            if self._is_new(database, _row(run, NO_SEGMENT) | {"worker": worker, "record": dumped(run)}):
                self._take_conversation(database, job)

    def end(self, run: RunRecord, *, is_guess: bool = False) -> None:
        """Of such a run. What its own worker reports takes the place of a guess that it has died."""
        row, columns = _row(run, NO_SEGMENT) | {"record": dumped(run)}, self._runs.c
        with self._engine.begin() as database:
            still = [columns.segment == NO_SEGMENT, *([columns.status == "running"] if is_guess else [])]
            if self._update(database, row, *still) or self._is_new(database, row):
                self._follow_up(database, run, NO_SEGMENT)

    def attended(self) -> list[tuple[str, str]]:
        """The ids of the runs that callers wait for, each with its worker."""
        runs = self._runs.c
        query = select(runs.id, runs.worker).where(runs.status == "running", runs.worker.is_not(None))
        return [(row.id, row.worker) for row in self._read(query)]

    def give_up(self, run_id: str) -> None:
        if (last := self.last(run_id, updates=False)) and last.number == NO_SEGMENT:
            error = "Its worker stopped while the caller was waiting. What its tools have done is unknown."
            self.end(replace(last.record, status="failed", error_type="AgentError", error=error), is_guess=True)

    def last(self, run_id: str, *, updates: bool = True) -> Segment | None:
        """Also brings the row up to date, so that no list is behind what a caller has seen."""
        if not (rows := self._read(self._runs.select().where(self._runs.c.id == run_id))):
            return last_segment(self._dbos, run_id)
        row = rows[0]
        if row.segment == NO_SEGMENT:
            run = loaded_record(row.record)
            return Segment(NO_SEGMENT, Job(before=run, today=date.today(), deps="{}"), run)
        if (last := last_segment(self._dbos, run_id)) is None:
            return None
        last = replace(last, record=replace(last.record, created_at=time_at(row.created_at)))
        if updates and (last.number, last.record.status) != (row.segment, row.status):
            with suppress(sqlalchemy.exc.OperationalError):  # Runs can be read while the disk is full.
                self.note(last.number, last.record)
        return last

    def note(self, number: int, run: RunRecord) -> None:
        """Does nothing if the row has come further."""
        row, columns = _row(run, number), self._runs.c
        is_behind = (columns.segment < number) | ((columns.segment == number) & columns.status.in_(UNDER_WAY))
        with self._engine.begin() as database:
            if self._update(database, row, is_behind):
                self._follow_up(database, run, number)

    def catch_up(self) -> None:
        """Runs are worked on in order, so a row that was left behind is soon among the oldest."""
        runs = self._runs.c
        for status in UNDER_WAY:
            query = select(runs.id, runs.segment).where(runs.status == status, runs.segment != NO_SEGMENT)
            rows = self._read(query.order_by(runs.created_at).limit(_BATCH))
            if ids := {workflow_id(row.id, row.segment): row.id for row in rows}:
                for each in self._dbos.list_workflows(workflow_ids=[*ids], load_input=False, load_output=False):
                    if _AS_LISTED.get(each.status) != status:
                        self.last(ids[each.workflow_id])

    def page(self, wanted: Filter, before: tuple[int, str] | None, count: int) -> list[RunSummary]:
        """Each agent's newest runs are found apart, since no index has those of several in order."""
        runs = self._runs.c
        newest = select(runs.created_at, runs.id).order_by(runs.created_at.desc(), runs.id.desc()).limit(count)
        if before and wanted.until and microseconds(wanted.until) <= before[0]:
            before = None
        if before:  # With two upper bounds, the database might start from the wrong one.
            wanted = replace(wanted, until=None)
            newest = newest.where(sqlalchemy.tuple_(runs.created_at, runs.id) < before)
        newest = newest.where(*self._conditions(wanted))
        queries = [newest] if wanted.agents is None else [newest.where(runs.agent == name) for name in wanted.agents]
        with self._engine.connect() as database:
            ids = [
                id_ for _, id_ in nlargest(count, (tuple(row) for each in queries for row in database.execute(each)))
            ]
            shown = select(runs.id, runs.agent, runs.status, runs.caller, runs.created_at, runs.usage)
            found = [_summary(row) for row in database.execute(shown.where(runs.id.in_(ids)))]
        return sorted(found, key=lambda run: run.position, reverse=True)

    def totals(self, wanted: Filter) -> list[Total]:
        runs = self._runs.c
        day = (runs.created_at // sqlalchemy.literal_column(str(_DAY), sqlalchemy.BigInteger)).label("day")
        failures = func.count(sqlalchemy.case((runs.status == "failed", 1)))
        query = select(day, runs.agent, func.count(), failures, func.sum(runs.cost), func.count(runs.cost))
        query = query.where(*self._conditions(wanted), runs.agent.in_(wanted.agents or ())).group_by(day, runs.agent)
        return [
            Total(
                time_at(days * _DAY).date(),
                agent,
                all_,
                failed,
                Decimal(cost or 0).scaleb(-_COST_DIGITS),
                all_ - priced,
            )
            for days, agent, all_, failed, cost, priced in self._read(query)
        ]

    def _conditions(self, wanted: Filter) -> list[ColumnElement[bool]]:
        runs = self._runs.c
        return [
            *([runs.status == wanted.status] if wanted.status else []),
            *([runs.caller == wanted.caller] if wanted.caller is not None else []),
            *([runs.created_at >= microseconds(wanted.since)] if wanted.since else []),
            *([runs.created_at < microseconds(wanted.until)] if wanted.until else []),
        ]

    def purge_runs(self, before: datetime) -> int:
        """Removes some of the runs that ended before then, and says how many.

        All segments of a run go in one transaction. Its row goes after them, so that a purge which was cut off is
        finished by the next.
        """
        runs, notices, limit = self._runs.c, self._tables.notices, microseconds(before)
        query = select(runs.id, runs.segment).where(
            runs.status.in_(ENDED), runs.created_at < limit, runs.updated_at < limit
        )
        if not (rows := self._read(query.limit(_BATCH))):
            return 0
        # A run that has just been cancelled may gain one more segment.
        workflows = [workflow_id(row.id, number) for row in rows for number in range(row.segment + 2)]
        self._dbos.delete_workflows(workflows)
        ids = [row.id for row in rows]
        with self._engine.begin() as database:
            database.execute(notices.delete().where(notices.c.run.in_(ids)))
            database.execute(self._runs.delete().where(runs.id.in_(ids)))
        return len(ids)

    def purge_conversations(self, before: datetime) -> int:
        columns = self._conversations.c
        idle = self._conversations.delete().where(~columns.is_busy, columns.updated_at < microseconds(before))
        with self._engine.begin() as database:
            return database.execute(idle).rowcount

    def add_conversation(self, conversation: Conversation) -> None:
        times = dict.fromkeys(("created_at", "updated_at"), microseconds(conversation.created_at))
        with self._engine.begin() as database:
            database.execute(self._conversations.insert(), vars(conversation) | times)

    def conversation(self, conversation_id: str) -> Conversation | None:
        query = self._conversations.select().where(self._conversations.c.id == conversation_id)
        if (rows := self._read(query)) and rows[0].is_busy:
            self.last(rows[0].run)  # Which frees it, if that run has just ended.
            rows = self._read(query)
        if not rows:
            return None
        times = {"created_at": time_at(rows[0].created_at), "updated_at": time_at(rows[0].updated_at)}
        return Conversation(**rows[0]._asdict() | times)

    def delete_conversation(self, conversation_id: str) -> None:
        columns = self._conversations.c
        with self._engine.begin() as database:
            if not database.execute(
                self._conversations.delete().where(columns.id == conversation_id, ~columns.is_busy)
            ).rowcount:
                raise self._refusal(database, conversation_id)

    def _take_conversation(self, database: Connection, job: Job) -> None:
        if conversation_id := job.before.conversation:
            columns = self._conversations.c
            as_read = (columns.id == conversation_id, ~columns.is_busy, columns.revision == job.revision)
            taking = self._conversations.update().where(*as_read).values(run=job.before.id, is_busy=True)
            if not database.execute(taking).rowcount:
                raise self._refusal(database, conversation_id)

    def _refusal(self, database: Connection, conversation_id: str) -> Exception:
        id_ = self._conversations.c.id
        return (
            ConversationBusy() if database.scalar(select(id_).where(id_ == conversation_id)) else UnknownConversation()
        )

    def _follow_up(self, database: Connection, run: RunRecord, number: int) -> None:
        """What has to happen in the same transaction as a change of a run's status."""
        if run.status == "paused" and self._notifies:
            database.execute(
                self._insert(self._tables.notices), vars(Notice(run.id, number, run.agent)) | {"due": _now()}
            )
        if run.status in ENDED and run.conversation:
            columns = self._conversations.c
            its_own = (columns.id == run.conversation, columns.run == run.id)
            history = history_after(run, database.scalar(select(columns.history).where(*its_own)))
            freed = {"is_busy": False, "history": history, "revision": columns.revision + 1, "updated_at": _now()}
            database.execute(self._conversations.update().where(*its_own).values(freed))

    def due_notices(self) -> list[Notice]:
        """No other worker gets them, unless this one fails to say in time how sending went."""
        notices = self._tables.notices
        is_due, key = notices.c.due <= _now(), sqlalchemy.tuple_(notices.c.run, notices.c.segment)
        oldest = select(notices.c.run, notices.c.segment).where(is_due).order_by(notices.c.due).limit(AT_ONCE)
        if not (keys := [tuple(row) for row in self._read(oldest)]):
            return []
        taking = notices.update().where(is_due, key.in_(keys)).values(due=_now(1.5 * TIMEOUT)).returning(notices)
        with self._engine.begin() as database:
            return [Notice(row.run, row.segment, row.agent, row.tries) for row in database.execute(taking)]

    def note_sent(self, notice: Notice, *, was_taken: bool) -> None:
        notices = self._tables.notices
        this = (notices.c.run == notice.run, notices.c.segment == notice.segment)
        later = notices.update().where(*this).values(tries=notice.tries + 1, due=_now(notice.delay))
        with self._engine.begin() as database:
            database.execute(notices.delete().where(*this) if was_taken else later)

    def _read(self, query: sqlalchemy.Executable) -> Sequence[Any]:
        with self._engine.connect() as database:
            return database.execute(query).all()

    def _insert(self, table: sqlalchemy.Table) -> sqlalchemy.Insert:
        return (sqlite.insert(table) if self._is_file else postgresql.insert(table)).on_conflict_do_nothing()

    def _is_new(self, database: Connection, row: dict[str, object]) -> bool:
        return database.scalar(self._insert(self._runs).returning(self._runs.c.id), row) is not None

    def _update(self, database: Connection, row: dict[str, object], *conditions: ColumnElement[bool]) -> bool:
        changes = {name: value for name, value in row.items() if name not in ("id", "agent", "caller", "created_at")}
        update = self._runs.update().where(self._runs.c.id == row["id"], *conditions).values(changes)
        return bool(database.execute(update).rowcount)


def _row(run: RunRecord, segment: int) -> dict[str, object]:
    usage = settled(run.usage)
    return {
        "id": run.id,
        "agent": run.agent,
        "status": run.status,
        "caller": run.caller,
        "created_at": microseconds(run.created_at) if run.created_at else _now(),
        "updated_at": _now(),
        "segment": segment,
        "worker": None,
        "cost": None if usage.cost is None else round(usage.cost.scaleb(_COST_DIGITS)),
        "usage": _usage().dump_json(usage).decode(),
        "record": None,
    }


def _summary(row: Any) -> RunSummary:
    return RunSummary(
        **row._asdict() | {"created_at": time_at(row.created_at), "usage": _usage().validate_json(row.usage)}
    )


@cache
def _usage() -> TypeAdapter[Usage]:
    return TypeAdapter(Usage)


def _now(seconds_later: float = 0) -> int:
    return microseconds(datetime.now(UTC) + timedelta(seconds=seconds_later))


def url_of(database: str | Path) -> sqlalchemy.URL:
    if "://" not in str(database):
        return sqlalchemy.URL.create("sqlite", database=str(Path(database).resolve()))
    with suppress(sqlalchemy.exc.ArgumentError, ValueError):
        url = sqlalchemy.make_url(str(database))
        if url.get_backend_name() in ("postgres", "postgresql") and url.database:
            return url.set(drivername="postgresql")
    raise ValueError("The database is the path of a SQLite file, or postgresql://USER:PASSWORD@HOST/NAME.")
