"""Connections to PostgreSQL."""

import os
import re
import socket
from collections.abc import Collection, Generator, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from decimal import Decimal
from threading import Event
from typing import Any

from agentc_runtime._extras import needs_extra
from agentc_runtime._messages.errors import ToolFailed
from agentc_runtime._tools.sql.connection import Connection, ConnectionLost, DatabaseError, InvalidQuery, Pieces, Row
from agentc_runtime._tools.sql.postgres_limits import hold_to_tables
from agentc_runtime._tools.sql.postgres_login import connect
from agentc_runtime._tools.sql.query import Value
from agentc_runtime._tools.sql.values import as_json, plain

with needs_extra("sql"):
    import psycopg
    from psycopg.types.numeric import Int4
    from psycopg.types.string import TextLoader

_CANCEL_SECONDS = 2.0
_SETTINGS = "SET LOCAL TimeZone = UTC; SET LOCAL DateStyle = ISO; SET LOCAL standard_conforming_strings = on"
"""For each transaction, since a pooler in between may give each another session."""
_AS_TEXT = ("interval", "time", "timetz", "inet", "cidr", "int4range", "int8range", "numrange", "daterange", "tsrange")
_ABOUT_DATA = ("09", "21", "22", "23", "27", "40", "44", "54", "55P03", "57014", "P0")
"""The starts of error codes: bad values, constraints, deadlocks, limits, and what a trigger raises."""
_ABOUT_SERVER = ("53", "57", "58", "F0", "XX")
_IN = re.compile(r"(\bNOT\s+)?\bIN(?:\s|--[^\n]*\n|/\*[^*]*\*/)*\Z", re.IGNORECASE)
_JSON_TYPES = (114, 3802)


class PostgresConnection(Connection):
    def __init__(self, url: str, allowed_hosts: Sequence[str] | None, *, writes: bool) -> None:
        self._db = connect(url, allowed_hosts)
        self._begin = f"BEGIN{'' if writes else ' READ ONLY'}; {_SETTINGS}"
        for name in (*_AS_TEXT, "tstzrange"):
            self._db.adapters.register_loader(name, TextLoader)

    def begin(self, stopped: Event) -> None:
        with self._translated():
            self._db.execute(self._begin)

    def restrict(self, text: str, tables: Collection[str]) -> None:
        with self._translated():
            hold_to_tables(self._db, text, tables)

    def rows(self, pieces: Pieces) -> Generator[Row, None, None]:
        with self._translated(), self._db.cursor() as cursor:
            stream: Any = cursor.stream(*self._statement(pieces))
            with closing(stream):  # This cancels a query that has more to send.
                names: list[str] = []
                for row in stream:
                    names = names or [column.name for column in cursor.description or ()]
                    yield list(zip(names, row, strict=True))

    def change(self, pieces: Pieces) -> int:
        with self._translated():
            # Asking for binary results rules out a second statement.
            return max(self._db.execute(*self._statement(pieces), binary=True).rowcount, 0)

    def commit(self) -> None:
        with self._translated():
            self._db.execute("COMMIT")

    def reset(self) -> bool:
        try:
            self._db.rollback()
        except psycopg.Error:
            return False
        return True

    def close(self) -> None:
        self._db.close()

    def interrupt(self) -> None:
        with suppress(psycopg.Error):
            self._db.cancel_safe(timeout=_CANCEL_SECONDS)

    def abandon(self) -> None:
        with suppress(psycopg.Error, OSError), socket.socket(fileno=os.dup(self._db.fileno())) as line:
            line.shutdown(socket.SHUT_RDWR)

    def _statement(self, pieces: Pieces) -> tuple[str, list[object]]:
        parts: list[str | int] = []
        values: list[object] = []

        def bind(value: Value) -> None:
            parts.append(len(values))
            values.append(plain(value))

        for piece in pieces:
            if isinstance(piece, str):
                parts.append(piece)
            elif isinstance(piece, Value):
                bind(piece)
            elif items := list(piece.values or ()):
                for number, item in enumerate(items):
                    parts.append(", " if number else "(")
                    bind(Value(item, piece.kind))
                parts.append(")")
            else:  # PostgreSQL has no empty list, but it has an empty array.
                parts[-1] = _IN.sub(lambda found: " <> ALL('{}')" if found[1] else " = ANY('{}')", str(parts[-1]))
        return self._typed(parts, values)

    def _typed(self, parts: list[str | int], values: list[object]) -> tuple[str, list[object]]:
        """Text, nulls and lists take the type that their place asks for, which only the server knows."""
        bound, as_text = [*map(_as_literal, values)], set[int]()

        def text() -> str:
            return "".join(p if isinstance(p, str) else f"${p + 1}{'::text' * (p in as_text)}" for p in parts)

        if not any(value is None or isinstance(value, str | list) for value in values):
            return text(), bound
        dumper, wire = psycopg.adapt.Transformer(self._db), self._db.pgconn
        types = [
            0 if value is None or isinstance(value, list) else dumper.get_dumper(value, psycopg.adapt.PyFormat.TEXT).oid
            for value in bound
        ]
        self._db.execute("SAVEPOINT typing")
        while (answer := wire.prepare(b"", text().encode(), types)).status != psycopg.pq.ExecStatus.COMMAND_OK:
            self._db.execute("ROLLBACK TO typing")
            # Where the place asks for none, as in `$1 IS NULL`, text will do.
            is_open = answer.error_field(psycopg.pq.DiagnosticField.SQLSTATE) == b"42P18"
            which = re.search(rb"\$(\d+)", answer.error_field(psycopg.pq.DiagnosticField.MESSAGE_PRIMARY) or b"")
            if not (is_open and which) or int(which[1]) - 1 in as_text:
                return text(), bound
            as_text.add(int(which[1]) - 1)
        if lists := [number for number, value in enumerate(values) if isinstance(value, list)]:
            described = wire.describe_prepared(b"")
            for number in lists:
                if described.param_type(number) in _JSON_TYPES:
                    bound[number] = as_json(values[number])
        return text(), bound

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except UnicodeEncodeError:
            raise ToolFailed("A value is broken text.") from None
        except psycopg.Error as error:
            if self._db.closed:
                raise ConnectionLost("The connection to the database was lost.") from None
            # Not its detail, which may show a whole row, with columns that the tool withholds.
            said, code = (error.diag.message_primary or str(error)).rstrip("."), error.sqlstate or ""
            if code.startswith(_ABOUT_DATA) or isinstance(error, psycopg.DataError) or "65535" in said:
                raise ToolFailed(f"The database refused: {said}.") from None
            kind = DatabaseError if code.startswith(_ABOUT_SERVER) else InvalidQuery
            raise kind(f"The database refused the query: {said}.") from None


def _as_literal(value: object) -> object:
    """With the type that the number has when written out, so that the same functions and operators apply."""
    if isinstance(value, float):
        return Decimal(float.__repr__(value))
    if isinstance(value, list) and any(isinstance(item, float) for item in value):
        return [Decimal(str(item)) if isinstance(item, int | float) else item for item in value]
    return Int4(value) if type(value) is int and abs(value) < 2**31 else value
