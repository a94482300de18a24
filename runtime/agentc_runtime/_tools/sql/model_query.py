"""The tool of a `sql` toolset, which runs a query that the model wrote."""

import asyncio
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any, cast

from pydantic import BaseModel, JsonValue

from agentc_runtime._agent.definition.attempts import ATTEMPT
from agentc_runtime._agent.definition.checks import DepsT_contra
from agentc_runtime._agent.definition.context import RunContext
from agentc_runtime._agent.definition.tools import ToolRunner
from agentc_runtime._messages.errors import ModelRetry
from agentc_runtime._sql import read_schema
from agentc_runtime._sql.model import CheckedQuery, Schema
from agentc_runtime._tools.sql.connection import Connection, InvalidQuery
from agentc_runtime._tools.sql.query import Database, Dialect
from agentc_runtime._tools.sql.results import MAX_ROWS, fetch, fitted, record, too_many
from agentc_runtime._tools.sql.transaction import Transaction
from agentc_runtime._values.codec import Codec

_LONGEST_QUERY = 20_000
_MOST_PROBLEMS = 5


class ModelQuery(ToolRunner[DepsT_contra]):
    """Its argument `sql` is checked against the DDL in `schema`, and may read only `tables`, each `schema.name`."""

    default_timeout = 60.0
    opens_connections = True

    def __init__(
        self,
        database: Callable[[RunContext[DepsT_contra]], Database],
        *,
        dialect: Dialect,
        schema: Sequence[str],
        tables: Sequence[str],
        max_rows: int = MAX_ROWS,
    ) -> None:
        self._database = self.template = database
        self._dialect: Dialect = dialect
        self._scripts, self._tables, self._max_rows = schema, tables, max_rows

    def load(self) -> None:
        read_schema(self._dialect, [])  # A missing extra shows before a request is paid for.

    async def call(self, ctx: RunContext[DepsT_contra], args: BaseModel) -> object:
        ATTEMPT.get().may_have_acted = False
        text: str = vars(args)["sql"]
        checked = await asyncio.to_thread(self._check, text)
        try:
            return await Transaction(self._database(ctx), partial(self._answer, text, checked), writes=False).run()
        except InvalidQuery as error:
            raise ModelRetry(str(error)) from None

    def result(self, returned: object, returns: Codec[Any] | None) -> JsonValue:
        return cast("JsonValue", returned)

    @cached_property
    def _schema(self) -> Schema:
        return read_schema(self._dialect, self._scripts)

    def _check(self, text: str) -> CheckedQuery:
        if len(text) > _LONGEST_QUERY:
            raise ModelRetry(f"The query is longer than {_LONGEST_QUERY:,} characters.")
        checked = self._schema.check(text)
        if checked.writes:
            raise ModelRetry("This tool cannot change data. Write a SELECT.")
        # One answer for a table that is withheld and for one that does not exist, with no hint that names another.
        others = [
            place for table, place in checked.tables.items() if f"{table.schema}.{table.name}" not in self._tables
        ]
        if others := others + [problem.place for problem in checked.errors if problem.kind == "unknown-table"]:
            names = ", ".join(table.removeprefix("main.").removeprefix("public.") for table in self._tables)
            raise ModelRetry(
                f"There is no table {text[others[0].start : others[0].end]} here. The tables are: {names}."
            )
        if errors := checked.errors[:_MOST_PROBLEMS]:
            lines = (f"- {problem.message}: {problem.help}".removesuffix(": ") for problem in errors)
            raise ModelRetry("\n".join(["The query is not valid:", *lines]))
        return checked

    def _answer(self, text: str, checked: CheckedQuery, connection: Connection) -> JsonValue:
        connection.restrict(text, self._tables)
        rows = fetch(connection.rows([text]), self._max_rows, max_rows=self._max_rows)
        if len(rows) > self._max_rows:
            raise too_many(self._max_rows)
        if rows and len(dict(rows[0])) < len(rows[0]):
            raise InvalidQuery("Two columns of the result have one name. Give each its own with AS.")
        kinds = {column.name: column.type.kind for column in checked.columns or () if self._dialect == "sqlite"}
        types: dict[str, list[object]] = {name: [bool] for name, kind in kinds.items() if kind == "boolean"}
        as_json = [name for name, kind in kinds.items() if kind == "json"]
        return fitted([record(row, None, types, as_json) for row in rows], None)
