"""Rows from JSON Lines: `{"prompt" or "input": ..., "deps": {...}}`."""

import re
from collections.abc import Iterator

from agentc_commands.batch.fields import Fields
from agentc_commands.batch.formats.text_file import TextFile
from agentc_commands.batch.rows import Row
from agentc_compiler.ir.types import JsonObject
from agentc_runtime.for_commands import InvalidValue, json_text

_ONE_DOCUMENT = re.compile(r"\s*(\[\s*(\{|$)|\{\s*$)")
_MOST_COLUMNS = 1000
_DEEPEST = 100


class JsonLinesInput:
    delimiter = ","
    decimal_mark = "."

    def __init__(self, source: TextFile, fields: Fields) -> None:
        self._source = source
        self.digest = source.digest
        self.warnings = source.warnings
        self._fields = fields
        self._key = "prompt" if fields.takes_text else "input"
        self.count = sum(1 for _ in self._lines())
        number, first = next(self._lines(), (0, ""))
        if _ONE_DOCUMENT.match(first):
            raise source.refusal(number, "this is one JSON document. Write each row as an object on a line of its own.")

    def rows(self) -> Iterator[Row]:
        return (self._row(number, line) for number, line in self._lines())

    def refuse_ambiguous(self) -> None:
        """JSON has one spelling."""

    def columns(self) -> dict[str, str]:
        """The heading for each key of `cells`."""
        found: dict[str, str] = {}
        for row in self.rows():
            found |= {key: key for key in self.cells(row)}
            if len(found) > _MOST_COLUMNS:
                raise self._source.refusal(row.line, f"the rows have over {_MOST_COLUMNS} keys. Write to JSON Lines.")
        return found

    def cells(self, row: Row) -> JsonObject:
        cells: JsonObject = {}
        for key, value in row.given.items():
            if key in ("input", "deps") and isinstance(value, dict):
                cells |= {f"{key}.{name}": item for name, item in value.items()}
            else:
                cells[key] = value
        return cells

    def _lines(self) -> Iterator[tuple[int, str]]:
        return ((number, line) for number, line in enumerate(self._source.lines(), 1) if line.strip())

    def _row(self, number: int, line: str) -> Row:
        try:
            data = json_text.load(line.strip())
        except InvalidValue as error:
            return Row(number, {}, problem=str(error))
        if not isinstance(data, dict):
            return Row(number, {}, problem=f'A row is an object, such as {{"{self._key}": ...}}.')
        if _is_too_deep(data):
            return Row(number, {}, problem=f"A row can be nested at most {_DEEPEST} levels deep.")
        fields, deps = self._fields, data.get("deps")
        # What is refused as a dep may be a secret, so it is not repeated.
        given = {key: value for key, value in data.items() if key not in ("deps", *fields.reserved) or key == self._key}
        if isinstance(deps, dict):
            given["deps"] = {name: deps[name] for name in deps if name in fields.deps and name not in fields.reserved}
        labels = nested if isinstance(nested := data.get("expected"), dict) else data
        expected = {name: labels[name] for name in fields.expected if name in labels}
        own_deps = deps if isinstance(deps, dict) else {}
        return Row(number, given, data.get(self._key), own_deps, self._problem(data), expected)

    def _problem(self, data: JsonObject) -> str | None:
        fields, deps = self._fields, data.get("deps")
        if not isinstance(deps, dict | None):
            return "'deps' is an object."
        beside = [key for key in data if key in fields.deps and key not in (self._key, "deps")]
        if reserved := [name for name in (*(deps or ()), *beside) if name in fields.reserved]:
            return fields.why_reserved(reserved[0])
        if misplaced := [name for name in beside if name not in (deps or ())]:
            return f"'{misplaced[0]}' is a dep: put it under 'deps'."
        if unknown := [name for name in deps or () if name not in fields.deps]:
            return f"The agent has no dep '{unknown[0]}'."
        if fields.takes_text and (not isinstance(data.get("prompt"), str) or "input" in data):
            return "The agent takes text: a row needs it under 'prompt', and has no 'input'."
        if not fields.takes_text and ("input" not in data or "prompt" in data):
            return "The agent takes an input: a row needs it under 'input', and has no 'prompt'."
        return None


def _is_too_deep(data: JsonObject) -> bool:
    level: list[object] = [data]
    for _ in range(_DEEPEST):
        nested = (each.values() if isinstance(each, dict) else each for each in level if isinstance(each, dict | list))
        if not (level := [item for items in nested for item in items]):
            return False
    return True
