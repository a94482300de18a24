"""Connections to a SQLite file."""

import sqlite3
from collections.abc import Collection, Generator, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path
from threading import Event
from uuid import UUID

from agentc_runtime._messages.errors import ToolFailed
from agentc_runtime._tools.sql.connection import Connection, ConnectionLost, DatabaseError, InvalidQuery, Pieces, Row
from agentc_runtime._tools.sql.query import Value
from agentc_runtime._tools.sql.values import as_json, plain

_BUSY_SECONDS = 0.25
"""SQLite's wait for a lock cannot be interrupted, so it is short and repeated."""
_LONGEST_VALUE = 2**24
_ABOUT_DATA = (sqlite3.SQLITE_CONSTRAINT, sqlite3.SQLITE_MISMATCH, sqlite3.SQLITE_TOOBIG, sqlite3.SQLITE_INTERRUPT)
_DATA_ERRORS = ("malformed JSON", "integer overflow", "too many SQL variables", "JSON path", "pattern too", "fts5:")
_READING = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_RECURSIVE)
_UNSAFE_FUNCTIONS = ("load_extension", "fts3_tokenizer", "sqlite_log")


class SqliteConnection(Connection):
    def __init__(self, path: str, *, writes: bool) -> None:
        self._path, self._writes, self._stopped = Path(path), writes, Event()
        self._file = self._identity()
        if self._file is None:
            raise DatabaseError("There is no SQLite file at the database's 'url'. A path starts at the current folder.")
        with _translated():
            self._db = sqlite3.connect(
                f"{self._path.absolute().as_uri()}?mode={'rw' if writes else 'ro'}",
                uri=True,
                timeout=_BUSY_SECONDS,
                isolation_level=None,
                check_same_thread=False,
            )
        self._db.text_factory = lambda data: data.decode(errors="replace")
        self._db.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)  # Attaching a file would create it.
        self._db.execute("PRAGMA foreign_keys = ON" if writes else "PRAGMA query_only = ON")
        self._usual_length = self._db.getlimit(sqlite3.SQLITE_LIMIT_LENGTH)

    def begin(self, stopped: Event) -> None:
        if self._identity() != self._file:
            raise ConnectionLost("The database's file was replaced.")
        self._stopped = stopped
        with _translated():
            # With every lock in hand, the commit has nothing to wait for.
            self._execute("BEGIN EXCLUSIVE" if self._writes else "BEGIN")

    def restrict(self, text: str, tables: Collection[str]) -> None:
        with _translated():
            kinds = dict(self._execute("SELECT lower(name), type FROM sqlite_master WHERE type IN ('table', 'view')"))
            chosen = {table.lower().removeprefix("main.") for table in tables}
            # A full-text table reads its index from tables of its own.
            shadows = self._execute("SELECT lower(name) FROM pragma_table_list WHERE type = 'shadow'").fetchall()
            chosen |= {name for (name,) in shadows if name.rpartition("_")[0] in chosen}
            # Compiling the chosen views shows which columns of other tables they are made of.
            through_views: set[tuple[str | None, ...]] = set()

            def note(action: int, table: str | None, column: str | None, _: str | None, view: str | None) -> int:
                through_views.update([(table, column, view), (table, "", view), (table, "", None)])
                return sqlite3.SQLITE_OK

            self._db.set_authorizer(note)
            for name in [*(chosen & kinds.keys()), "json_each", "json_tree"]:
                self._execute('EXPLAIN SELECT * FROM "{}"'.format(name.replace('"', '""'))).close()

        def authorize(action: int, table: str | None, column: str | None, schema: str | None, view: str | None) -> int:
            if action == sqlite3.SQLITE_READ:
                name = (table or "").lower()
                is_stored = name in kinds or name.startswith(("sqlite_", "pragma_", "dbstat"))
                is_in_view = (table, column, view) in through_views and (view is not None or not column)
                allowed = name in chosen or not is_stored or (is_in_view and name in kinds)
            elif action == sqlite3.SQLITE_PRAGMA:
                allowed = table == "data_version"
            else:
                allowed = action in _READING or (action == sqlite3.SQLITE_FUNCTION and column not in _UNSAFE_FUNCTIONS)
            return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY

        self._db.set_authorizer(authorize)
        self._db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _LONGEST_VALUE)

    def rows(self, pieces: Pieces) -> Generator[Row, None, None]:
        with _translated(), closing(self._execute(*_statement(pieces))) as cursor:
            names = [column[0] for column in cursor.description or ()]
            for row in cursor:
                yield list(zip(names, row, strict=True))

    def change(self, pieces: Pieces) -> int:
        with _translated():
            before = self._db.total_changes
            for _ in self._execute(*_statement(pieces)):
                pass
            # The cursor has no count for a statement that starts with WITH.
            return int(self._execute("SELECT changes()").fetchone()[0]) if self._db.total_changes > before else 0

    def commit(self) -> None:
        with _translated():
            self._db.commit()

    def reset(self) -> bool:
        try:
            self._db.set_authorizer(None)
            self._db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, self._usual_length)
            self._db.rollback()
        except sqlite3.Error:
            return False
        return True

    def close(self) -> None:
        self._db.close()

    def interrupt(self) -> None:
        with suppress(sqlite3.Error):
            self._db.interrupt()

    def abandon(self) -> None:
        self.interrupt()

    def _identity(self) -> tuple[int, int] | None:
        with suppress(OSError, ValueError):
            if self._path.is_file():
                status = self._path.stat()
                return status.st_dev, status.st_ino
        return None

    def _execute(self, text: str, values: Sequence[object] = ()) -> sqlite3.Cursor:
        while True:
            try:
                return self._db.execute(text, values)
            except sqlite3.OperationalError as error:
                if _code(error) != sqlite3.SQLITE_BUSY or self._stopped.wait(0.005):
                    raise


def _statement(pieces: Pieces) -> tuple[str, list[object]]:
    text, values = "", list[object]()
    for piece in pieces:
        if isinstance(piece, str):
            text += piece
        elif isinstance(piece, Value):
            text += "?"
            values.append(_bound(piece))
        else:
            items = [_bound(Value(item, piece.kind)) for item in piece.values or ()]
            text += f"({', '.join('?' * len(items))})"
            values += items
    return text, values


def _bound(bound: Value) -> object:
    match value := plain(bound):
        case datetime():
            # As SQLite's own datetime() writes it, since times are compared as text.
            return (value.astimezone(UTC) if value.tzinfo else value).replace(tzinfo=None).isoformat(" ")
        case date() | UUID():
            return str(value)
        case Decimal():
            # Text is greater than any number, so only digits that a number would lose stay text.
            return float(value) if Decimal(repr(float(value))) == value else f"{value:f}"
        case list():
            return as_json(value)
    return value


def _code(error: sqlite3.Error) -> int:
    return int(getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR)) & 0xFF


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except (OverflowError, UnicodeEncodeError):
        raise ToolFailed("A value is too large for the database, or is broken text.") from None
    except sqlite3.Error as error:
        if _code(error) in _ABOUT_DATA or any(words in str(error) for words in _DATA_ERRORS):
            raise ToolFailed(f"The database refused: {error}.") from None
        if _code(error) in (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_AUTH):
            raise InvalidQuery(f"The database refused the query: {str(error).rstrip('.')}.") from None
        raise DatabaseError(f"The SQLite file cannot be used: {error}.") from None
