"""Which workers are alive. Each holds a lock that the database or the system frees when its process ends."""

import hashlib
import sqlite3
import time
from abc import ABC, abstractmethod
from contextlib import closing, suppress
from pathlib import Path
from threading import RLock
from uuid import uuid4

import sqlalchemy

# A machine that vanishes closes no connection, so the server has to find that out by asking.
_NOTICE_SILENCE = "SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3"
# The same for a server that vanishes.
CONNECTING = {"connect_timeout": 10, "tcp_user_timeout": 10_000}
_TIME_TO_RETURN = 6.0


class WorkerLock(ABC):
    worker: str

    @abstractmethod
    def claim(self) -> None:
        """Takes this worker's lock, or makes sure that it still has it."""

    @abstractmethod
    def is_gone(self, worker: str) -> bool: ...

    @abstractmethod
    def release(self) -> None: ...


class SqliteLock(WorkerLock):
    """A SQLite file has one worker at a time, which DBOS gives the runs of the one before."""

    worker = "local"

    def __init__(self, database: Path) -> None:
        self._database = database
        self._lock: sqlite3.Connection | None = None

    def claim(self) -> None:
        if self._lock:
            return
        self._database.parent.mkdir(parents=True, exist_ok=True)
        self._database.touch(0o600)
        lock = sqlite3.connect(f"{self._database}.lock", timeout=0, check_same_thread=False)
        try:
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError:
            lock.close()
            raise OSError(f"Another process is using {self._database}. Several workers need PostgreSQL.") from None
        self._lock = lock
        with closing(sqlite3.connect(self._database)) as database:
            database.execute("PRAGMA journal_mode = WAL")  # It stays so, and lets a fetch pass a checkpoint.

    def is_gone(self, worker: str) -> bool:
        return False

    def release(self) -> None:
        if self._lock:
            self._lock.close()


class PostgresLock(WorkerLock):
    def __init__(self, url: sqlalchemy.URL) -> None:
        self.worker = uuid4().hex
        self._engine = sqlalchemy.create_engine(
            url.set(drivername="postgresql+psycopg"),
            poolclass=sqlalchemy.NullPool,
            isolation_level="AUTOCOMMIT",
            connect_args=CONNECTING,
        )
        self._connection: sqlalchemy.Connection | None = None
        self._turn = RLock()
        self._has_claimed = False
        self._patient_until = 0.0
        """After an outage the others have lost their locks too, and need time to take them again."""

    def claim(self) -> None:
        with self._turn:
            if self._connection and not self._connection.invalidated:
                with suppress(sqlalchemy.exc.DBAPIError):
                    self._connection.exec_driver_sql("SELECT 1")
                    return
            self.release()
            self._connection = self._engine.connect()
            self._connection.exec_driver_sql(_NOTICE_SILENCE)
            self._ask("pg_advisory_lock", self.worker)
            if self._has_claimed:
                self._patient_until = time.monotonic() + _TIME_TO_RETURN
            self._has_claimed = True

    def is_gone(self, worker: str) -> bool:
        with self._turn:
            if not self._connection or self._connection.invalidated or time.monotonic() < self._patient_until:
                return False
            return (
                worker != self.worker
                and self._ask("pg_try_advisory_lock", worker)
                and self._ask("pg_advisory_unlock", worker)
            )

    def release(self) -> None:
        with self._turn:
            if self._connection:
                self._connection.close()
                self._connection = None

    def _ask(self, function: str, worker: str) -> bool:
        assert self._connection
        key = int.from_bytes(hashlib.sha256(f"agentc worker {worker}".encode()).digest()[:8], signed=True)
        return bool(self._connection.scalar(sqlalchemy.text(f"SELECT {function}(CAST(:key AS bigint))"), {"key": key}))
