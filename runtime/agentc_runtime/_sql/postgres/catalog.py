"""What a PostgreSQL schema defines, and the check of a query against that."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias, TypeVar

from agentc_runtime._sql import problems, tree
from agentc_runtime._sql.model import CheckedQuery, Column, SqlType, Table, Token, Value
from agentc_runtime._sql.postgres import types
from agentc_runtime._sql.postgres.parse import STATEMENTS, Converter
from agentc_runtime._sql.postgres.source import Node, Source, Unreadable, strings, tokens
from agentc_runtime._sql.resolver import Resolver, duplicate_columns
from agentc_runtime._sql.rules import UNKNOWN, Rules

Key: TypeAlias = tuple[str, str]
"""A schema's name, and a name in it."""
T = TypeVar("T")

_SYSTEM_COLUMNS = tuple(Column(name, UNKNOWN, hidden=True) for name in ("ctid", "xmin", "xmax", "tableoid"))


@dataclass(frozen=True)
class Function:
    type: SqlType
    columns: Sequence[Column] | None
    """What it gives in FROM, if that is known."""


class Catalog(Rules):
    dialect = "postgres"
    truth = types.BOOLEAN
    aggregates = types.AGGREGATES

    def __init__(self) -> None:
        self.problems = []
        self.search_path = ["public"]
        self.relations: dict[Key, Table] = {}
        self.types: dict[Key, Value] = {}
        """Enums and domains."""
        self.composites: dict[Key, Table] = {}
        self.functions: dict[str, Function] = {}

    @property
    def tables(self) -> list[Table]:
        return [*self.relations.values()]

    def find(self, name: str, schema: str | None = None) -> Table | None:
        if table := self.look_up(self.relations, [schema, name] if schema else [name]):
            return table if table.is_view else replace(table, columns=table.columns + _SYSTEM_COLUMNS)
        if schema in ("pg_catalog", "information_schema") or (schema is None and name.startswith("pg_")):
            return Table(schema or "pg_catalog", name, (), is_open=True)
        return None

    def key_in(self, defined: Mapping[Key, object], parts: Sequence[str]) -> Key | None:
        keys = ((schema, parts[-1]) for schema in parts[-2:-1] or self.search_path)
        return next((key for key in keys if key in defined), None)

    def look_up(self, defined: Mapping[Key, T], parts: Sequence[str]) -> T | None:
        return defined[key] if (key := self.key_in(defined, parts)) else None

    def type_named(self, node: Node) -> SqlType:
        parts = strings(node, "names")
        own = self.look_up(self.types, parts)
        type_ = own.type if own else types.BUILT_IN.get(parts[-1], UNKNOWN)
        for _ in node.get("arrayBounds", ()):
            type_ = SqlType("array", item=type_)
        return type_

    def scan(self, query: str) -> list[Token]:
        return tokens(query)

    def check(self, query: str, parameters: Mapping[int, Value] | None = None) -> CheckedQuery:
        try:
            return self._check(Source(query), parameters)
        except Unreadable as unreadable:
            return CheckedQuery([unreadable.problem])
        except RecursionError:
            return CheckedQuery([problems.too_deep()])

    def fold(self, name: str) -> str:
        return name  # The parser has done it.

    def common(self, types_: Sequence[SqlType], /) -> SqlType:
        return types.common(types_)

    def result(self, call: tree.Call, arguments: Sequence[Value]) -> Value:
        if found := types.result(call.name, arguments):
            return found
        own = self.functions.get(call.name)
        return Value(own.type if own else types.BUILT_IN.get(call.name, UNKNOWN))

    def may_aggregate(self, call: tree.Call) -> bool:
        is_unknown = call.place and types.result(call.name, [Value(UNKNOWN)] * len(call.arguments)) is None
        return bool(self.is_aggregate(call) or is_unknown or (call.place and call.clauses))

    def rows_of(self, call: tree.Call, arguments: Sequence[Value]) -> Sequence[Column] | None:
        return own.columns if (own := self.functions.get(call.name)) else types.rows_of(call.name, arguments)

    def _check(self, source: Source, parameters: Mapping[int, Value] | None) -> CheckedQuery:
        statements = source.statements()
        if len(statements) != 1:
            return CheckedQuery(
                [problems.second_statement(statements[1][2]) if statements else problems.no_statement()]
            )
        [(kind, node, place)] = statements
        if kind not in STATEMENTS:
            return CheckedQuery([problems.other_statement(source.text, place)])
        converter = Converter(source, self.type_named)
        checked = Resolver(self, parameters).check(converter.query(kind, node))
        if converter.creates:
            checked.problems.append(problems.other_statement(source.text, converter.creates))
        advances = checked.functions.get("nextval") or checked.functions.get("setval")
        checked.writes = checked.writes or converter.locks or advances
        if not checked.errors:
            checked.problems += duplicate_columns(checked.columns or ())
        return checked
