"""Rows as JSON Lines."""

from typing import cast

from agentc_commands.batch.rows import Outcome, Row
from agentc_compiler.ir.types import JsonObject
from agentc_runtime.for_commands import json_text, usage_as_json


class JsonLinesOutput:
    header = b""

    def line(self, row: Row, outcome: Outcome) -> bytes:
        record: JsonObject = {
            "line": row.line,
            "given": row.given,
            "output": outcome.output,
            "error": outcome.error,
            "paused": outcome.pause_file,
            "usage": usage_as_json(outcome.usage),
        }
        return f"{json_text.write(record)}\n".encode()

    def row_of(self, line: bytes) -> Row:
        record = cast("JsonObject", json_text.load(line))
        return Row(cast("int", record["line"]), cast("JsonObject", record["given"]))

    def moved(self, line: bytes, number: int) -> bytes:
        """For a row that now starts on another line of the input."""
        return f"{json_text.write(cast('JsonObject', json_text.load(line)) | {'line': number})}\n".encode()
