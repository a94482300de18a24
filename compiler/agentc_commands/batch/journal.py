"""What a batch has done so far, in SQLite beside its output. One process holds it at a time."""

import os
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from uuid import uuid4

from pydantic import TypeAdapter

from agentc_commands.batch.changed_input import ChangedInput, record_rows
from agentc_commands.batch.disk_reserve import DiskReserve
from agentc_commands.batch.rows import ONCE_THERE_IS_ROOM, BatchError, Outcome, Row
from agentc_runtime import Usage
from agentc_runtime.for_commands import settled

_APPLICATION = int.from_bytes(b"agtb")
_VERSION = 1
_USAGE = TypeAdapter(Usage)
_SCHEMA = f"""
BEGIN;
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT);
CREATE TABLE results (row INTEGER PRIMARY KEY, state TEXT, line BLOB, usage TEXT);
CREATE INDEX held ON results (row) WHERE state = 'held';
CREATE TABLE runs (row INTEGER PRIMARY KEY, id TEXT, day TEXT);
CREATE TABLE steps (row INTEGER, name TEXT, text TEXT, PRIMARY KEY (row, name));
CREATE TABLE discarded (usage TEXT);
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {_VERSION};
COMMIT;
"""


@dataclass(frozen=True)
class StartedRun:
    id: str
    day: date
    steps: dict[str, str]
    is_new: bool


@dataclass(frozen=True)
class Totals:
    states: Counter[str]
    usage: Usage


class Journal:
    """A result that is `held` is an error that does not count until the model is seen to answer other rows."""

    def __init__(self, path: Path, database: sqlite3.Connection, reserve: DiskReserve) -> None:
        self.path = path
        self._db = database
        self._reserve = reserve
        self.failure: sqlite3.Error | None = None
        """Why a step could not be stored, after which no other may start."""

    def settings(self) -> dict[str, str]:
        return dict(self._db.execute("SELECT name, value FROM settings"))

    def set(self, name: str, value: str) -> None:
        with self._db:
            self._db.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", (name, value))

    def start_over(self, settings: dict[str, str]) -> None:
        with self._db:
            for table in ("settings", "results", "runs", "steps", "discarded"):
                self._db.execute(f"DELETE FROM {table}")
            self._db.executemany("INSERT INTO settings VALUES (?, ?)", settings.items())

    def record_input(self, rows: Iterable[Row], described: str) -> None:
        """Keeps a digest of each row. Only a journal with the setting `rows` has them."""
        with self._db:
            self._db.execute("CREATE TABLE IF NOT EXISTS inputs (row INTEGER PRIMARY KEY, line INTEGER, digest BLOB)")
            record_rows(self._db, rows)
            self._db.execute("INSERT OR REPLACE INTO settings VALUES ('rows', ?)", (described,))

    def compare_input(self, rows: Iterable[Row]) -> ChangedInput:
        return ChangedInput(self._db, rows)

    def holds_work(self) -> bool:
        """A workflow can call tools and pause without asking any model."""
        if self._db.execute("SELECT 1 FROM steps").fetchone():
            return True
        totals = self.totals()
        return bool(totals.usage.requests or totals.usage.tool_calls or totals.states["paused"])

    def line(self, row: int) -> bytes | None:
        found = self._db.execute("SELECT line FROM results WHERE row = ? AND state != 'held'", (row,)).fetchone()
        return bytes(found[0]) if found else None

    def paused(self) -> Iterator[tuple[int, bytes]]:
        return self._db.execute("SELECT row, line FROM results WHERE state = 'paused' ORDER BY row")

    def begin(self, row: int, today: date, *, anew: bool = False) -> StartedRun:
        """`anew` ignores the row's steps. They stay until others take their names."""
        with self._db:
            if anew:
                self._db.execute("DELETE FROM runs WHERE row = ?", (row,))
            added = self._db.execute("INSERT OR IGNORE INTO runs VALUES (?, ?, ?)", (row, uuid4().hex, str(today)))
        run_id, day = self._db.execute("SELECT id, day FROM runs WHERE row = ?", (row,)).fetchone()
        steps = {} if anew else dict(self._db.execute("SELECT name, text FROM steps WHERE row = ?", (row,)))
        return StartedRun(run_id, date.fromisoformat(day), steps, is_new=added.rowcount == 1)

    def unfinished(self) -> list[str]:
        return [run_id for (run_id,) in self._db.execute("SELECT id FROM runs")]

    def add_step(self, row: int, name: str, text: str) -> None:
        try:
            with self._db:
                self._db.execute("INSERT OR REPLACE INTO steps VALUES (?, ?, ?)", (row, name, text))
        except sqlite3.Error as error:
            self.failure = error
            self._reserve.add(row, name, text)

    def finish(self, row: int, outcome: Outcome, line: bytes) -> None:
        """A run that got no reply keeps its steps, so that another try starts at the request that failed."""
        state = "held" if outcome.got_no_reply else outcome.state
        with self._db:
            usage = "{}" if outcome.usage == Usage() else _USAGE.dump_json(settled(outcome.usage)).decode()
            self._db.execute("INSERT OR REPLACE INTO results VALUES (?, ?, ?, ?)", (row, state, line, usage))
            if not outcome.got_no_reply:
                self._db.execute("DELETE FROM runs WHERE row = ?", (row,))
                self._db.execute("DELETE FROM steps WHERE row = ?", (row,))

    def fail_held(self) -> None:
        with self._db:
            self._db.execute("UPDATE results SET state = 'failed' WHERE state = 'held'")

    def forget_held(self) -> None:
        with self._db:
            self._db.execute("DELETE FROM results WHERE state = 'held'")

    def first_failed(self) -> int | None:
        row: int | None = self._db.execute("SELECT min(row) FROM results WHERE state = 'failed'").fetchone()[0]
        return row

    def forget_failed(self) -> None:
        """What they used stays in the totals. A run that kept its steps counts them again itself."""
        with self._db:
            self._db.execute(
                "INSERT INTO discarded SELECT usage FROM results "
                "WHERE state = 'failed' AND usage != '{}' AND row NOT IN (SELECT row FROM runs)"
            )
            self._db.execute("DELETE FROM results WHERE state = 'failed'")

    def totals(self) -> Totals:
        states, usage = Counter[str](), Usage()
        query = "SELECT state, usage FROM results WHERE state != 'held' UNION ALL SELECT NULL, usage FROM discarded"
        for state, used in self._db.execute(query):
            states.update([state] if state else [])
            usage += _USAGE.validate_json(used)
        return Totals(states, usage)


@contextmanager
def opened(path: Path) -> Iterator[Journal]:
    """Only its owner can read it. The lock is the operating system's, so it ends with the process."""
    if not path.exists():
        os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600))
    try:
        with closing(sqlite3.connect(path, timeout=1)) as database:
            _prepare(path, database)
            reserve = DiskReserve(path)
            with database:
                database.executemany("INSERT OR REPLACE INTO steps VALUES (?, ?, ?)", reserve.steps())
            reserve.set_aside()
            try:
                yield Journal(path, database, reserve)
            finally:
                reserve.release()
    except sqlite3.Error as error:
        kind = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if kind == sqlite3.SQLITE_BUSY:
            raise BatchError(f"Another command is at work on this batch: {path} is locked.") from None
        advice = f" {ONCE_THERE_IS_ROOM}" if kind in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR) else ""
        raise BatchError(f"Cannot use the journal {path}: {error}.{advice}") from None


def _prepare(path: Path, database: sqlite3.Connection) -> None:
    database.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT;")
    if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
        database.executescript(_SCHEMA)
    if database.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION:
        raise BatchError(f"{path} is not the journal of a batch. Move it, or choose another output.")
    if (version := database.execute("PRAGMA user_version").fetchone()[0]) != _VERSION:
        raise BatchError(f"{path} has format version {version}, but this agentc reads {_VERSION}. Upgrade it.")
    # A commit then survives the process at once, and does not wait for the disk.
    database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
