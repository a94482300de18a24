"""Carries a journal over to an input that has changed. A row is known by what it holds, not by where it stands."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from hashlib import sha256

from agentc_commands.batch.formats.table import FileCell
from agentc_commands.batch.rows import Row
from agentc_runtime.for_commands import json_text

# Among rows that are alike, those with the most to lose are matched first.
_MATCH = """
CREATE TEMP TABLE moves (old INTEGER PRIMARY KEY, old_line, state, new, new_line);
CREATE TEMP TABLE places (digest, nth, row, line, PRIMARY KEY (digest, nth));
INSERT INTO places SELECT digest, row_number() OVER (PARTITION BY digest ORDER BY row), row, line FROM changed;
INSERT INTO moves
SELECT begun.row, begun.line, state, places.row, places.line
FROM (
    SELECT row, inputs.line, digest, state, row_number() OVER (
        PARTITION BY digest ORDER BY coalesce(state, 'failed') = 'failed', row
    ) AS nth
    FROM inputs LEFT JOIN results USING (row)
    WHERE state IS NOT NULL OR row IN (SELECT row FROM runs)
) AS begun LEFT JOIN places USING (digest, nth);
"""


def record_rows(database: sqlite3.Connection, rows: Iterable[Row], table: str = "inputs") -> None:
    database.execute(f"DELETE FROM {table}")
    database.executemany(f"INSERT INTO {table} VALUES (?, ?, ?)", _fingerprints(rows))


def _fingerprints(rows: Iterable[Row]) -> Iterator[tuple[int, int, bytes]]:
    """What the cells are read as counts too, since a change to one cell can change how its column is read."""
    for number, row in enumerate(rows):
        files = [cell.digest for cell in row.given.values() if isinstance(cell, FileCell)]
        text = json_text.write([row.given, row.request, row.deps, *files])
        yield number, row.line, sha256(text.encode()).digest()[:16]


class ChangedInput:
    """Nothing is stored before `apply`."""

    def __init__(self, database: sqlite3.Connection, rows: Iterable[Row]) -> None:
        self._db = database
        with database:
            database.execute("CREATE TEMP TABLE changed (row INTEGER PRIMARY KEY, line, digest)")
            record_rows(database, rows, "changed")
        database.executescript(_MATCH)

    def first_lost(self) -> tuple[int, int] | None:
        """The number and the earlier line of a row that is answered or paused, and that the input no longer has."""
        query = "SELECT old, old_line FROM moves WHERE new IS NULL AND state IN ('answered', 'paused') ORDER BY old"
        found: tuple[int, int] | None = self._db.execute(query).fetchone()
        return found

    def needs_retry(self) -> bool:
        """A changed row starts anew, so it may repeat what it did before. An error may name the line of its row."""
        query = (
            "SELECT 1 FROM moves WHERE (state = 'failed' AND new_line IS NOT old_line) "
            "OR (new IS NULL AND old IN (SELECT row FROM steps))"
        )
        return bool(self._db.execute(query).fetchone())

    def apply(self, settings: dict[str, str], moved: Callable[[bytes, int], bytes]) -> None:
        """In one transaction. `moved` gives a row's result for another line of the input."""
        self._db.create_function("moved", 2, moved)
        gone = "row IN (SELECT old FROM moves WHERE new IS NULL)"
        with self._db as db:
            db.execute(f"INSERT INTO discarded SELECT usage FROM results WHERE {gone}")
            db.execute(
                "UPDATE results SET line = moved(line, new_line) FROM moves WHERE row = old AND new_line != old_line"
            )
            for table in ("results", "runs", "steps"):
                db.execute(f"DELETE FROM {table} WHERE {gone}")
                # By way of negative numbers, so that no row lands on one that has yet to move.
                db.execute(f"UPDATE {table} SET row = -1 - new FROM moves WHERE row = old AND new != old")
                db.execute(f"UPDATE {table} SET row = -1 - row WHERE row < 0")
            db.execute("DELETE FROM inputs")
            db.execute("INSERT INTO inputs SELECT * FROM changed")
            db.executemany("INSERT OR REPLACE INTO settings VALUES (?, ?)", settings.items())
