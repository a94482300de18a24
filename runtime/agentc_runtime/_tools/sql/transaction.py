"""One transaction, carried out on a thread, which a time-out or a cancel can stop."""

import asyncio
import time
from collections.abc import Callable
from threading import Event, Lock, Thread
from typing import Generic, TypeVar

from agentc_runtime._agent.definition.attempts import ATTEMPT
from agentc_runtime._messages.errors import ToolFailed, Unconfirmed
from agentc_runtime._tools.sql.connection import Connection, ConnectionLost, DatabaseError
from agentc_runtime._tools.sql.pool import pool_for
from agentc_runtime._tools.sql.query import Database

T = TypeVar("T")

_PATIENCE_SECONDS = 3.0


class Transaction(Generic[T]):
    """A write is committed only once `work` has returned, so until then nothing has changed."""

    def __init__(self, database: Database, work: Callable[[Connection], T], *, writes: bool) -> None:
        self._pool, self._work, self._writes = pool_for(database, writes=writes), work, writes
        self._stopped, self._ended = Event(), Event()
        self._committing = False
        self._deciding = Lock()
        """Either the stop or the commit comes first."""
        self._connection: Connection | None = None
        self._interrupting = Lock()
        """A connection is not closed or passed on while it is being interrupted."""

    async def run(self) -> T:
        future = self._pool.threads.submit(self._carry_out)
        try:
            return await asyncio.wrap_future(future)
        except asyncio.CancelledError:
            with self._deciding:
                self._stopped.set()
            if not future.cancel():
                Thread(target=self._stop, name="agentc-sql-stop").start()
            raise
        finally:
            ATTEMPT.get().may_have_acted = self._committing

    def _carry_out(self) -> T:
        try:
            connection = self._begin()
            self._go_on(committing=False)
            result = self._work(connection)
            if self._writes:
                self._commit(connection)
            return result
        except ToolFailed as failure:
            if self._writes and not isinstance(failure, Unconfirmed):
                raise ToolFailed(f"{failure.message} Nothing was changed.") from None
            raise
        finally:
            self._release(reuse=True)
            self._ended.set()

    def _begin(self) -> Connection:
        """A connection that broke while idle shows it here, before the query is sent."""
        while not self._stopped.is_set() and (idle := self._pool.take_idle()):
            self._connection = idle
            try:
                idle.begin(self._stopped)
                return idle
            except ConnectionLost:
                self._release(reuse=False)
        self._go_on(committing=False)
        self._connection = fresh = self._pool.connect()
        fresh.begin(self._stopped)
        return fresh

    def _go_on(self, *, committing: bool) -> None:
        with self._deciding:
            if self._stopped.is_set():
                raise ToolFailed("The query was stopped.")
            self._committing = committing

    def _commit(self, connection: Connection) -> None:
        self._go_on(committing=True)
        try:
            connection.commit()
        except (ConnectionLost, DatabaseError) as error:
            raise Unconfirmed(f"The change was sent, but the database did not confirm it. {error}") from None

    def _release(self, *, reuse: bool) -> None:
        if (connection := self._connection) is None:
            return
        reuse = reuse and connection.reset()
        with self._interrupting:
            self._connection = None
        # An interruption that arrives late would hit the connection's next query.
        if reuse and not self._stopped.is_set():
            self._pool.give_back(connection)
        else:
            connection.close()

    def _stop(self) -> None:
        """Asks again and again, since a database ignores an interruption that comes between two statements."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not self._ended.is_set():
            with self._interrupting:
                if self._connection and time.monotonic() > deadline:
                    self._connection.abandon()
                elif self._connection and not self._committing:
                    self._connection.interrupt()
            self._ended.wait(0.1)
