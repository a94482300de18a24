"""The scored runs of one command, in a temporary database, so that memory does not grow with the rows."""

import json
import sqlite3
from collections.abc import Iterator
from decimal import Decimal
from functools import partial
from hashlib import sha256
from typing import Any

from agentc_commands.batch.rows import Row
from agentc_commands.evals.attempt import Attempt
from agentc_commands.evals.results import Mark, RowResult
from agentc_runtime import ModelMessage, dump_messages, load_messages
from agentc_runtime.for_commands import json_text

_SCHEMA = """
PRAGMA journal_mode = OFF;
CREATE TABLE runs (variant, line, repeat, data, marks, PRIMARY KEY (variant, line, repeat));
CREATE TABLE conversations (variant, line, repeat, messages, PRIMARY KEY (variant, line, repeat));
CREATE TABLE seen (variant, digest, times, PRIMARY KEY (variant, digest));
"""


class Store:
    def __init__(self) -> None:
        # SQLite keeps a database with no name in a file that goes with the process.
        self._db = sqlite3.connect("", check_same_thread=False, isolation_level=None)
        self._db.executescript(_SCHEMA)

    def close(self) -> None:
        self._db.close()

    def identity(self, variant: int, row: Row) -> str:
        """It outlasts a change to the row's labels or position. Rows that ask the same are counted off."""
        digest = sha256(json_text.write([row.request, row.deps]).encode(errors="replace")).hexdigest()[:32]
        query = "INSERT INTO seen VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET times = times + 1 RETURNING times"
        return f"{digest}:{self._db.execute(query, (variant, digest)).fetchall()[0][0]}"

    def add(self, variant: int, row: Row, repeat: int, attempt: Attempt) -> None:
        key, cost = (variant, row.line, repeat), attempt.usage.cost
        data = json_text.write([row.request, row.expected, attempt.output])
        marks = {name: vars(mark) for name, mark in attempt.marks.items()}
        rest = json.dumps([marks, attempt.error, None if cost is None else str(cost), attempt.seconds])
        self._db.execute("INSERT INTO runs VALUES (?, ?, ?, ?, ?)", (*key, data, rest))
        self._db.execute("INSERT INTO conversations VALUES (?, ?, ?, ?)", (*key, dump_messages(attempt.messages)))

    def results(self, variant: int) -> Iterator[RowResult]:
        query = "SELECT line, repeat, data, marks FROM runs WHERE variant = ? ORDER BY line, repeat"
        for line, repeat, data, rest in self._db.execute(query, (variant,)):
            values: Any = json_text.load(data)
            request, expected, output = values
            marks, error, cost, seconds = json.loads(rest)
            marks = {name: Mark(**mark) for name, mark in marks.items()}
            cost = None if cost is None else Decimal(cost)
            conversation = partial(self._conversation, variant, line, repeat)
            yield RowResult(line, repeat, request, expected, output, marks, error, cost, seconds, conversation)

    def _conversation(self, *key: int) -> list[ModelMessage]:
        query = "SELECT messages FROM conversations WHERE variant = ? AND line = ? AND repeat = ?"
        return load_messages(self._db.execute(query, key).fetchone()[0])
