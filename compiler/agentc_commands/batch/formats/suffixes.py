"""The formats that a file's suffix chooses between."""

from pathlib import Path
from typing import Literal, TypeAlias

from agentc_commands.batch.formats.jsonl_input import JsonLinesInput
from agentc_commands.batch.formats.table_input import TableInput
from agentc_commands.batch.rows import BatchError

Input: TypeAlias = TableInput | JsonLinesInput
Format: TypeAlias = Literal["csv", "jsonl", "workbook"]

_WRITTEN: dict[str, Format] = {".csv": "csv", ".tsv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".xlsx": "workbook"}
_READ: dict[str, Format] = {**_WRITTEN, ".xlsm": "workbook", ".xls": "workbook", ".ods": "workbook"}


def input_format(path: Path) -> Format:
    return _format(path, _READ, "read")


def output_format(path: Path) -> Format:
    return _format(path, _WRITTEN, "written")


def _format(path: Path, known: dict[str, Format], done: str) -> Format:
    if (suffix := path.suffix.lower()) not in known:
        *others, last = known
        raise BatchError(
            f"The name of {path} does not show a format that can be {done}. End it in {', '.join(others)} or {last}."
        )
    return known[suffix]
