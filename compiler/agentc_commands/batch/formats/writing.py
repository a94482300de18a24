"""The writer that an output's suffix chooses."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

from agentc_commands.batch.formats.csv_output import CsvOutput
from agentc_commands.batch.formats.jsonl_output import JsonLinesOutput
from agentc_commands.batch.formats.output_columns import Layout
from agentc_commands.batch.formats.sheet_output import MOST_ROWS, SheetOutput
from agentc_commands.batch.formats.suffixes import Input, output_format
from agentc_commands.batch.rows import BatchError, Row
from agentc_compiler.ir.agent import Agent
from agentc_compiler.ir.types import JsonObject

Writer: TypeAlias = CsvOutput | SheetOutput | JsonLinesOutput


def layout_of(output: Path, rows: Input) -> Layout:
    format_ = output_format(output)
    if format_ == "workbook" and rows.count > MOST_ROWS:
        raise BatchError(f"A workbook can have at most {MOST_ROWS:,} rows. Write to CSV.")
    delimiter = "\t" if output.suffix.lower() == ".tsv" else rows.delimiter
    return Layout({} if format_ == "jsonl" else rows.columns(), delimiter, rows.decimal_mark)


def writer_for(
    output: Path, agent: Agent, layout: Layout, cells_of: Callable[[Row], JsonObject] = lambda row: row.given
) -> Writer:
    if (format_ := output_format(output)) == "jsonl":
        return JsonLinesOutput()
    return (CsvOutput if format_ == "csv" else SheetOutput)(agent, layout, cells_of)
