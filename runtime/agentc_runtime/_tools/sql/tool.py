"""A tool that runs a query from the spec."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Any, Literal, cast

from pydantic import BaseModel, JsonValue

from agentc_runtime._agent.definition.attempts import ATTEMPT
from agentc_runtime._agent.definition.checks import DepsT_contra
from agentc_runtime._agent.definition.context import RunContext
from agentc_runtime._agent.definition.tools import ToolRunner
from agentc_runtime._messages.errors import ToolFailed
from agentc_runtime._tools.sql.connection import Connection, DatabaseError, InvalidQuery
from agentc_runtime._tools.sql.query import Query
from agentc_runtime._tools.sql.results import MAX_ROWS, fetch, fitted, record, too_many
from agentc_runtime._tools.sql.transaction import Transaction
from agentc_runtime._tools.sql.values import alternatives, field_types, item_types
from agentc_runtime._values.codec import Codec


class Sql(ToolRunner[DepsT_contra]):
    """Runs the query in a transaction of its own, which is read-only without `writes`.

    `rows` is what the result holds: a list of at most `max_rows`, exactly `one` row, an `optional` row or None, or the
    `count` of rows changed. A row is an object, or with `scalar` the value of its only column.

    Values are converted to the types in the tool's `returns`: SQLite's 1 to true, say, or its text to a date or an
    object. Bytes become base64 text. `columns` gives the names of the columns in their order, in place of the
    database's. `json_columns` names those where SQLite's text is JSON, whatever `returns` says.
    """

    default_timeout = 60.0
    opens_connections = True

    def __init__(
        self,
        query: Callable[[RunContext[DepsT_contra], Any], Query],
        *,
        writes: bool = False,
        rows: Literal["many", "one", "optional", "count"] = "many",
        scalar: bool = False,
        max_rows: int = MAX_ROWS,
        columns: Sequence[str] | None = None,
        json_columns: Collection[str] = (),
    ) -> None:
        self._query = self.template = query
        self._writes, self._rows, self._scalar, self._max_rows = writes, rows, scalar, max_rows
        self._columns, self._json_columns = columns, json_columns

    async def call(self, ctx: RunContext[DepsT_contra], args: BaseModel) -> object:
        query = self._query(ctx, args)
        work = partial(self._answer, query, ATTEMPT.get().returns)
        try:
            return await Transaction(query.database, work, writes=self._writes).run()
        except InvalidQuery as error:
            raise DatabaseError(f"{error} 'agentc lock --check' shows whether its schema has changed.") from None

    def result(self, returned: object, returns: Codec[Any] | None) -> JsonValue:
        return cast("JsonValue", returned)  # It was held to `returns` while a write could still be rolled back.

    def _answer(self, query: Query, returns: Codec[Any] | None, connection: Connection) -> JsonValue:
        if self._rows == "count":
            return fitted(connection.change(query.pieces), returns)
        is_list = self._rows == "many"
        rows = fetch(connection.rows(query.pieces), self._max_rows if is_list else 1, max_rows=self._max_rows)
        if is_list and len(rows) > self._max_rows:
            raise too_many(self._max_rows)
        if not is_list and len(rows) > 1:
            raise ToolFailed("The query found several rows, where the tool gives one.")
        if not rows and self._rows == "one":
            raise ToolFailed("The query found no row.")
        wanted = alternatives(returns.type) if returns else []
        wanted = item_types(wanted) if is_list else wanted
        types = field_types(wanted)
        if self._scalar and rows:
            types = dict.fromkeys(self._columns or [name for name, _ in rows[0]], wanted)
        as_json = self._json_columns if query.database.dialect == "sqlite" else ()
        records = [record(row, self._columns, types, as_json) for row in rows]
        items: list[JsonValue] = [next(iter(each.values())) if self._scalar else each for each in records]
        return fitted(items if is_list else next(iter(items), None), returns)
