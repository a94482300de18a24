"""SQLite itself judges a query and names its columns. Their types come from sqlglot's tree of it."""

import re
import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from threading import RLock

from sqlglot.tokenizer_core import Token as Word
from sqlglot.tokenizer_core import TokenType

from agentc_runtime._sql import problems, tree
from agentc_runtime._sql.model import CheckedQuery, Column, ForeignKey, Place, Problem, SqlType, Table, Token, Value
from agentc_runtime._sql.resolver import Resolver, duplicate_columns
from agentc_runtime._sql.rules import INTEGER, Rules
from agentc_runtime._sql.sqlite import types
from agentc_runtime._sql.sqlite.engine import Engine, statements
from agentc_runtime._sql.sqlite.parse import parse, tokenize

_READS, _WRITES = ("select", "values"), ("insert", "replace", "update", "delete")
_ROW_IDS = ("rowid", "oid", "_rowid_")
_ASCII_LOWER = {code: code + 32 for code in range(ord("A"), ord("Z") + 1)}
_DEFINED = re.compile(
    r"""(?:create|alter)\s+(?:\w+\s+)?(?:table|view)\s+(?:if\s+not\s+exists\s+)?(?:main\.)?
    (?:"([^"]+)"|`([^`]+)`|\[([^]]+)]|'([^']+)'|(\w+))""",
    re.IGNORECASE | re.VERBOSE,
)
_KINDS = {
    "no such table": "unknown-table",
    "no such column": "unknown-column",
    "has no column": "unknown-column",
    "cannot join using": "unknown-column",
    "does not match any column": "unknown-column",
    "ambiguous column": "ambiguous-column",
}


class SqliteSchema(Rules):
    dialect = "sqlite"
    truth = INTEGER
    aggregates = types.AGGREGATES

    def __init__(self, scripts: Sequence[str]) -> None:
        self.problems = []
        self._scripts, self._engine, self._lock = scripts, Engine(), RLock()
        self._tables: dict[str, Table | None] = {}
        self._defined: dict[str, list[Place]] = {}
        for number, script in enumerate(scripts):
            for place, problem in self._engine.apply(script, number):
                if problem:
                    self.problems.append(problem)
                elif found := _DEFINED.match(script, place.start):
                    name = self.fold(found[found.lastindex or 0])
                    self._defined.setdefault(name, []).append(place._replace(start=found.start(found.lastindex or 0)))
        listed = self._engine.ask("SELECT name, type, sql FROM sqlite_master WHERE type IN ('table', 'view')")
        self._listed = {self.fold(row[0]): row for row in listed}

    @property
    def tables(self) -> list[Table]:
        return [table for name in self._listed if not name.startswith("sqlite_") and (table := self.find(name))]

    def find(self, name: str, schema: str | None = None) -> Table | None:
        folded = self.fold(name)
        with self._lock:
            if folded not in self._listed:  # Such as sqlite_master or json_each.
                return self._read(name, "table", "virtual") if self.fold(schema or "main") == "main" else None
            if folded not in self._tables:
                self._tables[folded] = None  # A view may name itself.
                self._tables[folded] = self._read(*self._listed[folded])
            return self._tables[folded] if self.fold(schema or "main") == "main" else None

    def scan(self, query: str) -> list[Token]:
        tokens = []
        for word in tokenize(query):
            place, first = _place(word), query[word.start]
            if first in "$?:@":
                tokens.append(Token("parameter", place))
            else:
                tokens.append(Token("string" if first == "'" else "quoted-name" if first in '"`[' else "other", place))
        return tokens

    def check(self, query: str, parameters: Mapping[int, Value] | None = None) -> CheckedQuery:
        with self._lock:
            try:
                return self._check(query, parameters)
            except RecursionError:
                return CheckedQuery([problems.too_deep()])

    def fold(self, name: str) -> str:
        return name.translate(_ASCII_LOWER)

    def common(self, types_: Sequence[SqlType], /) -> SqlType:
        return types.common(types_)

    def result(self, call: tree.Call, arguments: Sequence[Value]) -> Value:
        return types.result(call, arguments)

    def rows_of(self, call: tree.Call, arguments: Sequence[Value]) -> Sequence[Column] | None:
        return table.columns if (table := self.find(call.name)) else None

    def is_aggregate(self, call: tree.Call) -> bool:
        return super().is_aggregate(call) and (call.name not in ("min", "max") or len(call.arguments) == 1)

    def _check(self, query: str, parameters: Mapping[int, Value] | None) -> CheckedQuery:
        ranges = list(statements(query))
        if len(ranges) != 1:
            second = Place(ranges[1][0], ranges[1][0] + 1) if ranges else None
            return CheckedQuery([problems.second_statement(second) if second else problems.no_statement()])
        query = " " * ranges[0][0] + query[ranges[0][0] : ranges[0][1]]
        words = tokenize(query)
        outer = _outer_words(query, words)
        first = query[words[0].start : words[0].end + 1].lower() if words else ""
        if first in ("pragma", "explain"):  # Compiling a pragma is enough to set it.
            return CheckedQuery([problems.other_statement(query, _place(words[0]))])
        refusal = self._engine.refusal(query)
        if refusal and (problem := self._engine.problem(query, refusal)).kind == "syntax":
            return CheckedQuery([problem])
        verb = next((name for name in outer if name in _READS + _WRITES), None)
        if verb is None or first not in ("with", verb):
            return CheckedQuery([problems.other_statement(query, _place(words[0]) if words else Place(0, 1))])
        if verb == "replace":
            outer[verb].token_type = TokenType.INSERT
        parsed = parse(query, words, _place(outer[verb]))
        checked = Resolver(self, parameters).check(parsed) if parsed else self._unparsed(query, verb, outer)
        self._judge(checked, query, refusal)
        if checked.columns is not None and not checked.errors:
            self._name_columns(checked, query, outer)
        return checked

    def _unparsed(self, query: str, verb: str, outer: dict[str, Word]) -> CheckedQuery:
        place = _place(outer[verb])
        checked = CheckedQuery(writes=place if verb in _WRITES else None, columns_known=False)
        checked.tables = dict.fromkeys(filter(None, map(self.find, self._engine.tables_read(query))), place)
        checked.columns = [] if verb in _READS or "returning" in outer else None
        if verb in ("update", "delete") and "where" not in outer:
            checked.problems.append(problems.every_row(verb, place))
        return checked

    def _judge(self, checked: CheckedQuery, query: str, refusal: str | None) -> None:
        """SQLite has the last word on what is a mistake. The resolver knows better where it is."""
        found = checked.problems
        checked.problems = [each for each in found if each.kind in ("every-row", "parameter-as-name", "doubtful")]
        if refusal is None:
            return
        kind = next((kind for words, kind in _KINDS.items() if words in refusal), None)
        named = [each for each in found if each.kind in _KINDS.values()]
        is_placed = any(each.kind == kind or kind == "unknown-column" for each in named)
        own: list[Problem] = [self._engine.problem(query, refusal)]
        checked.problems += named if is_placed else own

    def _name_columns(self, checked: CheckedQuery, query: str, outer: dict[str, Word]) -> None:
        columns, select = checked.columns or [], query
        if checked.writes:
            table = next((each for each, place in checked.tables.items() if place > checked.writes), None)
            returned = query[outer["returning"].end + 1 :].rstrip("; \n")
            select = f"SELECT {returned}\nFROM {_quoted(table.name)}" if table else "SELECT"
        if names := self._engine.column_names(select):
            if len(names) != len(columns) or not checked.columns_known:
                columns = [Column(name, types.MIXED) for name in names]
            columns = [replace(column, name=name) for column, name in zip(columns, names, strict=True)]
            checked.columns_known = True
        checked.columns = [replace(each, type=types.MIXED) if each.type.kind == "unknown" else each for each in columns]
        checked.problems += duplicate_columns(checked.columns)

    def _read(self, name: str, kind: str, sql: str) -> Table | None:
        try:
            listed = self._engine.ask("SELECT * FROM pragma_table_xinfo(?)", name)
        except (sqlite3.Error, ValueError):  # A view over a table that is gone.
            return None
        if not listed:
            return None
        has_index = self._engine.ask("SELECT 1 FROM pragma_index_list(?) WHERE origin = 'pk'", name)
        foreign = self._engine.ask('SELECT "from", "table", "to" FROM pragma_foreign_key_list(?)', name)
        targets = {column: ForeignKey("main", table, to) for column, table, to in foreign}
        columns = []
        for _, column, declared, required, default, key, hidden in listed:
            is_row_id = bool(key) and not has_index  # Any other key can hold null, unless it says otherwise.
            type_, place = types.declared_type(declared), self._place_of(name, column)
            has_default = is_row_id or default is not None or hidden > 1
            found = Column(column, type_, not (required or is_row_id), place, hidden == 1, has_default)
            columns.append(replace(found, is_key=bool(key), references=targets.get(column)))
        if kind == "view":
            columns = self._view_columns(sql, columns)
        else:
            columns += (Column(each, INTEGER, nullable=False, hidden=True) for each in _ROW_IDS)
        return Table("main", name, tuple(columns), kind == "view", self._place_of(name, name))

    def _view_columns(self, sql: str, columns: list[Column]) -> list[Column]:
        found: list[Column] = []
        with suppress(RecursionError):
            parsed = parse(sql, tokenize(sql), Place(0, 1))
            found = (Resolver(self).check(parsed).columns or []) if parsed else []
        if len(found) != len(columns):
            found = [Column("", types.MIXED)] * len(columns)
        return [replace(own, type=each.type, nullable=each.nullable) for own, each in zip(columns, found, strict=True)]

    def _place_of(self, table: str, name: str) -> Place | None:
        word = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
        for start, end, script in self._defined.get(self.fold(table), ()):
            if found := word.search(self._scripts[script], start, end):
                return Place(*found.span(), script)
        return None


read = SqliteSchema


def _outer_words(query: str, words: Sequence[Word]) -> dict[str, Word]:
    """The first of each that stands in no brackets, as written but in lower case."""
    outer: dict[str, Word] = {}
    depth = 0
    for word in words:
        depth += (word.token_type == TokenType.L_PAREN) - (word.token_type == TokenType.R_PAREN)
        if not depth:
            outer.setdefault(query[word.start : word.end + 1].lower(), word)
    return outer


def _place(word: Word) -> Place:
    return Place(word.start, word.end + 1)


def _quoted(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""'))
