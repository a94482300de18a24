"""The tests of an agent. Values are JSON text, which keeps a decimal's digits."""

from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from agentc_compiler.ir.templates import Compiled
from agentc_compiler.source import Span


@dataclass(frozen=True)
class Expectation:
    condition: Compiled
    operands: tuple[tuple[str, str], ...]
    """What it compares, as the author wrote it and in Python."""


@dataclass(frozen=True)
class ToolCase:
    tool: str
    args_json: str
    outcome: Literal["result", "fails", "retry"]
    value: str
    """The result as JSON, or the message."""


@dataclass(frozen=True)
class ScriptedCall:
    tool: str
    args_json: str


@dataclass(frozen=True)
class ScriptedOutput:
    json: str
    kind: str | None
    """Which member of a union of named objects it is."""


@dataclass(frozen=True, kw_only=True)
class SpecTest:
    name: str
    span: Span = field(compare=False)
    prompt: str | None = None
    input_json: str = "{}"
    deps_json: str = "{}"
    """With placeholders."""
    today: date | None = None
    results: dict[str, str] = field(default_factory=dict)
    cases: tuple[ToolCase, ...] = ()
    real_tools: frozenset[str] = frozenset()
    approvals: tuple[bool, ...] = ()
    """In turn. The last one stands for all that follow."""
    script: tuple[tuple[ScriptedCall | ScriptedOutput, ...], ...] | None = None
    expectations: tuple[Expectation, ...] = ()
