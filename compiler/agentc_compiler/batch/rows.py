"""A row on its way in, and what became of it."""

from dataclasses import dataclass, field
from typing import Literal

from pydantic import JsonValue

from agentc_compiler.ir.types import JsonObject
from agentc_runtime import Usage


class BatchError(Exception):
    """The batch cannot start, or cannot go on. Nothing that was done is lost."""


@dataclass(frozen=True)
class Row:
    line: int
    """Where it starts in the file."""
    given: JsonObject
    """What is repeated in the output."""
    request: JsonValue = None
    """The prompt, or the input's fields."""
    deps: JsonObject = field(default_factory=dict)
    problem: str | None = None


@dataclass(frozen=True)
class Outcome:
    output: JsonValue = None
    error: str | None = None
    pause_file: str | None = None
    usage: Usage = field(default_factory=Usage)
    got_no_reply: bool = False
    """The error is that of a request to the model."""

    @property
    def state(self) -> Literal["answered", "failed", "paused"]:
        return "failed" if self.error is not None else "paused" if self.pause_file else "answered"
