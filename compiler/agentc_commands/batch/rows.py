"""A row on its way in, and what became of it."""

from dataclasses import dataclass, field
from typing import Literal

from pydantic import JsonValue

from agentc_compiler.ir.types import JsonObject
from agentc_runtime import Usage

ONCE_THERE_IS_ROOM = "Is the disk full? Once there is room, the same command carries on from here."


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
    expected: JsonObject = field(default_factory=dict)
    """Its labels, which are not validated yet. An empty cell leaves its label out."""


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
