"""Rows as JSON Lines."""

from dataclasses import asdict

from agentc_compiler.batch.rows import Outcome, Row
from agentc_compiler.ir.types import JsonObject
from agentc_runtime._core import json_text


class JsonLinesOutput:
    header = b""

    def line(self, row: Row, outcome: Outcome) -> bytes:
        record: JsonObject = {
            "line": row.line,
            "given": row.given,
            "output": outcome.output,
            "error": outcome.error,
            "paused": outcome.pause_file,
            "usage": asdict(outcome.usage),
        }
        return f"{json_text.write(record)}\n".encode()
