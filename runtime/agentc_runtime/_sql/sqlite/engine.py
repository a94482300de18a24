"""An empty SQLite database in memory, which judges statements."""

import re
import sqlite3
import weakref
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from agentc_runtime._sql.model import Place, Problem
from agentc_runtime._sql.problems import open_quote, syntax_error

_MOST_STEPS = 5_000_000
_LONGEST_VALUE = 2**22
_BLANK = re.compile(r"(?:\s|--[^\n]*|/\*.*?\*/)*", re.DOTALL)
_NOT_DDL = re.compile(
    r"(analyze|begin|commit|delete|end|insert|pragma|reindex|release|replace|rollback|savepoint|select|update|vacuum"
    r"|with)\b",
    re.IGNORECASE,
)
_DISPENSABLE = re.compile(r"create\s+(unique\s+index|index|trigger|virtual)\b", re.IGNORECASE)
"""These may need a function, a collation or a module that only the application has."""


class Engine:
    def __init__(self) -> None:
        self._db = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False, cached_statements=0)
        weakref.finalize(self, self._db.close)
        self._db.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)  # So it touches no file.
        self._db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _LONGEST_VALUE)
        self._db.set_progress_handler(lambda: True, _MOST_STEPS)

    def apply(self, script: str, number: int) -> Iterator[tuple[Place, Problem | None]]:
        """Runs the statements that define things, and gives the place of each."""
        for start, end in statements(script):
            text, problem = script[start:end], None
            if _NOT_DDL.match(text):
                continue
            try:
                self._db.execute(text)
            except (sqlite3.Error, ValueError) as error:
                if "reserved for internal use" in str(error):  # A dump lists SQLite's own tables too.
                    continue
                found = self.problem(text, str(error))
                place = Place(start + found.place.start, start + found.place.end, number)
                is_dispensable = found.kind != "syntax" and _DISPENSABLE.match(text)
                problem = Problem("doubtful" if is_dispensable else found.kind, place, found.message, found.help)
            yield Place(start, end, number), problem

    def ask(self, query: str, *values: str) -> list[Any]:
        return self._db.execute(query, values).fetchall()

    def refusal(self, text: str) -> str | None:
        """Why the statement cannot be compiled. It is not run."""
        try:
            self._db.execute(f"EXPLAIN {text}", defaultdict(int)).close()
        except (sqlite3.Error, ValueError) as error:
            return str(error)
        return None

    def tables_read(self, text: str) -> list[str]:
        """With those behind views."""
        names: list[str] = []

        def note(action: int, table: str | None, *_: str | None) -> int:
            if action == sqlite3.SQLITE_READ and table:
                names.append(table)
            return sqlite3.SQLITE_OK

        self._db.set_authorizer(note)
        self.refusal(text)
        self._db.set_authorizer(None)
        return names

    def column_names(self, select: str) -> list[str] | None:
        """Python tells them only once the query has started."""
        try:
            with closing(self._db.execute(select, defaultdict(int))) as cursor:
                return [column[0] for column in cursor.description]
        except sqlite3.Error:
            return None

    def problem(self, text: str, refusal: str) -> Problem:
        """SQLite names the word that it stumbles on, but Python does not pass on where that is."""
        if refusal == "incomplete input":
            return syntax_error("SQLite", text, Place(0, 0))
        if found := re.fullmatch(r'near "(.*)": syntax error|unrecognized token: "(.*)"', refusal, re.DOTALL):
            word = found[1] or found[2]
            places = [Place(*each.span()) for each in re.finditer(re.escape(word), text)] or [Place(0, 1)]
            if found[2] and word[0] in "'\"`[":
                return open_quote(Place(places[-1].start, places[-1].start + 1))
            low, high = 0, len(places) - 1
            while low < high:  # The text up to the culprit fails in the same way, and any shorter one does not.
                middle = (low + high) // 2
                start = text[: places[middle].end + 1]
                low, high = (low, middle) if self.refusal(start) == refusal else (middle + 1, high)
            return syntax_error("SQLite", text, places[low])
        name = re.search(r": (?:\w+\.)?([^:()]+?)(?:\(\))?$|(\w+)\(\)|column named (.+)", refusal)
        word = next(filter(None, name.groups())) if name else ""
        at = (word and re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text, re.IGNORECASE)) or re.search(r"\w+", text)
        place = Place(*at.span()) if at else Place(0, 1)
        return Problem("refused", place, f"SQLite refuses this: {refusal}", "correct it, in SQLite's own dialect")


def statements(script: str) -> Iterator[tuple[int, int]]:
    """The range of each, without the comments before it."""
    start = 0
    ends = [found.end() for found in re.finditer(";", script)]
    for end in [*ends, None]:
        blank = _BLANK.match(script, start)
        start = blank.end() if blank else start
        if end is None or (end > start and sqlite3.complete_statement(script[start:end].replace("\0", " "))):
            if script[start:end] not in ("", ";"):
                yield start, end or len(script)
            start = end or start
