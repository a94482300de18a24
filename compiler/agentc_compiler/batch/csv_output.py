"""Rows as CSV that a spreadsheet opens as data, never as formulas."""

import json
import re
import unicodedata
from codecs import BOM_UTF8
from collections.abc import Iterable

from pydantic import JsonValue

from agentc_compiler.batch.cells import NUMBERS, kinds_of
from agentc_compiler.batch.formats import Input
from agentc_compiler.batch.names import distinct
from agentc_compiler.batch.rows import Outcome, Row
from agentc_compiler.ir.agent import Agent
from agentc_compiler.ir.types import STRING, Named, ObjectDefinition, Type, alternatives
from agentc_runtime._core import json_text

_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)*([eE][+-]?\d+)?", re.ASCII)
_FORMULA = re.compile(r"[\t\r]|[\s\x00-\x1f\u200b-\u200f\ufeff]*[=+\-@]")
# Every separator, since a spreadsheet may be set to split at several.
_NEEDS_QUOTES = re.compile(r'[,;|\t"\r\n]|^ ')


class CsvOutput:
    def __init__(self, agent: Agent, rows: Input, delimiter: str) -> None:
        self._rows = rows
        self._delimiter = delimiter
        self._columns = rows.columns()
        self._can_pause = agent.can_pause
        self._is_tagged = agent.output.tagged_schema is not None
        types = [option.shape.type for option in agent.output.options] or [STRING]
        fields = _fields(types, agent)
        self._is_spread = bool(fields)
        self._outputs = {
            name: bool((kinds := kinds_of(options)) & NUMBERS) and kinds <= NUMBERS
            for name, options in (fields or {"output": [*alternatives(types[0], agent.types)]}).items()
        }
        """Whether each holds only numbers, for a decimal comes as text."""
        taken = {name.casefold() for name in self._columns.values()}
        before = ["kind"] if self._is_tagged and self._is_spread else []
        after = ["paused", "error"] if self._can_pause else ["error"]
        own = [f"output.{name}" if name.casefold() in {*taken, *before, *after} else name for name in self._outputs]
        added = distinct([*self._columns, *before, *own, *after])[len(self._columns) :]
        self.header = BOM_UTF8 + self._record([*self._columns.values(), *added])

    def line(self, row: Row, outcome: Outcome) -> bytes:
        given, output = self._rows.cells(row), outcome.output
        cells = [self._text(given.get(key)) for key in self._columns]
        if self._is_tagged and self._is_spread:
            kind, output = (output["kind"], output["value"]) if isinstance(output, dict) else (None, None)
            cells.append(self._text(kind))
        values = output if self._is_spread and isinstance(output, dict) else {"output": output}
        cells += (self._text(values.get(name), is_number=is_number) for name, is_number in self._outputs.items())
        if self._can_pause:
            cells.append(outcome.pause_file or "")
        return self._record([*cells, outcome.error or ""])

    def _text(self, value: JsonValue, *, is_number: bool = False) -> str:
        if isinstance(value, dict | list):
            return json.dumps(value, ensure_ascii=False)
        text = "" if value is None else value if isinstance(value, str) else json_text.write(value)
        return text.replace(".", self._rows.decimal_mark) if is_number or isinstance(value, float) else text

    def _record(self, cells: Iterable[str]) -> bytes:
        return (self._delimiter.join(map(_inert, cells)) + "\r\n").encode(errors="backslashreplace")


def _fields(types: list[Type], agent: Agent) -> dict[str, list[Type]]:
    """What each field can be. Empty unless the output is always an object with only listed fields."""
    fields: dict[str, list[Type]] = {}
    for option in (option for type_ in types for option in alternatives(type_, agent.types)):
        definition = agent.types[option.name] if isinstance(option, Named) else None
        if not isinstance(definition, ObjectDefinition) or definition.extra == "allow":
            return {}
        for field in definition.fields:
            fields.setdefault(field.name, []).extend(alternatives(field.type, agent.types))
    return fields


def _inert(text: str) -> str:
    text = text.replace("\x00", "\N{REPLACEMENT CHARACTER}")
    if _FORMULA.match(unicodedata.normalize("NFKC", text)) and not _NUMBER.fullmatch(text):
        text = f"'{text}"
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
