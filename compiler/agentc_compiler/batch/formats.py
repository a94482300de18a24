"""The formats that a file's suffix chooses between."""

from pathlib import Path
from typing import TypeAlias

from agentc_compiler.batch.csv_input import CsvInput
from agentc_compiler.batch.jsonl_input import JsonLinesInput
from agentc_compiler.batch.rows import BatchError

Input: TypeAlias = CsvInput | JsonLinesInput


def is_table(path: Path) -> bool:
    if (suffix := path.suffix.lower()) not in (".csv", ".tsv", ".jsonl", ".ndjson"):
        raise BatchError(f"The name of {path} does not show its format. End it in .csv, .tsv, .jsonl or .ndjson.")
    return suffix in (".csv", ".tsv")
