"""The disk under a SQLite file of runs. While it is full, what has to be stored waits, and nothing is done again."""

import asyncio
import logging
import sqlite3
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import closing, contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TypeVar

import sqlalchemy

T = TypeVar("T")

_PAUSE = 1.0
_HANDLES_ERRORS = ContextVar("handles_errors", default=False)
_ENDING = ContextVar[asyncio.Task[Any] | None]("ending", default=None)

_log = logging.getLogger("agentc")


class Disk:
    def __init__(self, database: Path) -> None:
        self._database = database
        self._waiting: set[object] = set()
        self._probed_at, self._took_probe = -_PAUSE, True

    def watch(self) -> None:
        sqlalchemy.event.listen(sqlalchemy.Engine, "handle_error", self._have_dbos_wait)

    def stop_watching(self) -> None:
        if sqlalchemy.event.contains(sqlalchemy.Engine, "handle_error", self._have_dbos_wait):
            sqlalchemy.event.remove(sqlalchemy.Engine, "handle_error", self._have_dbos_wait)

    async def has_room(self) -> bool:
        if time.monotonic() - self._probed_at >= _PAUSE:
            self._probed_at = time.monotonic()
            self._took_probe = await asyncio.to_thread(self._takes_a_write)
        return self._took_probe and not self._waiting

    async def once_there_is_room(self, write: Callable[[], Awaitable[T]]) -> T:
        waiter = object()
        try:
            while True:
                try:
                    with handling_errors():
                        return await write()
                except sqlalchemy.exc.OperationalError as error:
                    if not _is_full(error.orig):
                        raise
                    self._wait(waiter, error.orig)
                await asyncio.sleep(_PAUSE)
        finally:
            self._waiting.discard(waiter)

    def note_ending(self, task: asyncio.Task[Any]) -> None:
        """In a segment's task, of which only the storing of its outcome is left."""
        _ENDING.set(task)
        task.add_done_callback(self._waiting.discard)

    def _wait(self, waiter: object, error: BaseException | None) -> None:
        if not self._waiting:
            _log.warning("Runs wait until %s can be written. Is the disk full? %s", self._database, error)
        self._waiting.add(waiter)

    def _have_dbos_wait(self, context: sqlalchemy.engine.ExceptionContext) -> None:
        """DBOS would leave a segment under way with nobody at work on it. After a pool's time-out it tries again."""
        error, engine = context.original_exception, context.engine
        is_ours = engine is not None and engine.url.database == str(self._database)
        if is_ours and _is_full(error) and not _HANDLES_ERRORS.get():
            if task := _ENDING.get():
                self._wait(task, error)
            raise sqlalchemy.exc.TimeoutError(str(error))

    def _takes_a_write(self) -> bool:
        try:
            with closing(sqlite3.connect(self._database, timeout=_PAUSE)) as database:
                database.execute(f"PRAGMA user_version = {database.execute('PRAGMA user_version').fetchone()[0]}")
        except sqlite3.Error as error:
            return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
        return True


@contextmanager
def handling_errors() -> Iterator[None]:
    """Inside it, a full disk raises an error at once."""
    token = _HANDLES_ERRORS.set(True)
    try:
        yield
    finally:
        _HANDLES_ERRORS.reset(token)


def _is_full(error: BaseException | None) -> bool:
    """A quota or a limit on a file's size shows as an I/O error. The low byte is the kind of an extended code."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)
