"""From a query's rows to a tool's result."""

from collections.abc import Collection, Generator, Sequence
from contextlib import closing, suppress
from typing import Any

from pydantic import JsonValue

from agentc_runtime._messages.errors import ToolFailed
from agentc_runtime._messages.history import storable
from agentc_runtime._tools.sql.connection import InvalidQuery, Row
from agentc_runtime._tools.sql.values import read
from agentc_runtime._values import json_text
from agentc_runtime._values.codec import Codec, InvalidValue

MAX_ROWS = 200
_CHARACTERS_PER_ROW = 1_000
_LONGEST_PROBLEM = 2_000


def fetch(rows: Generator[Row, None, None], most: int, *, max_rows: int) -> list[Row]:
    """Up to one more than `most`, which shows that there are too many."""
    fetched: list[Row] = []
    room = limit = max(max_rows, MAX_ROWS) * _CHARACTERS_PER_ROW
    with closing(rows):
        for row in rows:
            fetched.append(row)
            if len(fetched) > most:
                break
            if (room := room - sum(len(str(cell)) for _, cell in row)) < 0:
                raise ToolFailed(f"The result is longer than {limit:,} characters. Ask for less.")
    return fetched


def too_many(max_rows: int) -> ToolFailed:
    return ToolFailed(f"The result has more than {max_rows:,} rows, so none is shown. Ask for fewer.")


def record(
    row: Row, names: Sequence[str] | None, types: dict[str, list[object]], json_columns: Collection[str]
) -> dict[str, JsonValue]:
    if names is not None:
        if len(names) != len(row):
            raise InvalidQuery(f"The query gives {len(row)} columns, where the schema has {len(names)}.")
        row = [(name, cell) for name, (_, cell) in zip(names, row, strict=True)]
    return {name: _cell(cell, types.get(name, []), is_json=name in json_columns) for name, cell in row}


def _cell(cell: object, wanted: list[object], *, is_json: bool) -> JsonValue:
    if is_json and isinstance(cell, str):
        with suppress(ValueError):
            return json_text.load(cell)
    return read(cell, wanted)


def fitted(data: JsonValue, returns: Codec[Any] | None) -> JsonValue:
    try:
        return storable(data if returns is None else returns.dump(returns.parse(json_text.write(data))))
    except ValueError as error:
        problem = "it cannot be written as JSON" if not isinstance(error, InvalidValue) else str(error)
        if len(problem) > _LONGEST_PROBLEM:  # Whole lines, since a secret that is cut would not be recognised.
            problem = problem[:_LONGEST_PROBLEM].rpartition("\n")[0]
        raise ToolFailed(f"The result is not what the tool declares: {problem.rstrip('.')}.") from None
