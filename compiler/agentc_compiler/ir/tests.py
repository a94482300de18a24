"""The tests of an agent. Values are JSON text, which keeps a decimal's digits."""

from dataclasses import dataclass, field
from datetime import date
from typing import Literal, TypeAlias

from agentc_compiler.diagnostics.source import Span
from agentc_compiler.ir.templates import Compiled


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
    span: Span | None = field(default=None, compare=False)


@dataclass(frozen=True)
class StepCase:
    step: str
    index: int | None
    """Of the round or the item. None is any."""
    outcome: Literal["result", "fails"]
    value: str
    """The value as JSON, or the message."""
    span: Span


@dataclass(frozen=True)
class ScriptedCall:
    tool: str
    args_json: str


@dataclass(frozen=True)
class ScriptedOutput:
    json: str
    kind: str | None
    """Which member of a union of named objects it is."""
    agent: str | None = None
    """Whose output it is, after a handoff or in a workflow."""


Reply: TypeAlias = tuple[ScriptedCall | ScriptedOutput, ...]


@dataclass(frozen=True)
class Turn:
    """The replies of a workflow's script up to an output, as each agent that could give them would."""

    by_agent: dict[str, tuple[Reply, ...]]
    span: Span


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
    approvals: tuple[bool | str, ...] = ()
    """In turn. The last one stands for all that follow. A text is the reason of a denial."""
    script: tuple[Reply, ...] | None = None
    turns: tuple[Turn, ...] | None = None
    """The script of a workflow."""
    steps: tuple[StepCase, ...] = ()
    step_cases: tuple[StepCase, ...] = ()
    failure: str | None = None
    """What the message of a workflow's failure has to contain."""
    expectations: tuple[Expectation, ...] = ()
    refusal: str | None = None
    """What the message of an input check has to contain."""

    def may_call(self, tool: str) -> bool:
        parts = (part for reply in self.script or () for part in reply)
        return self.script is None or any(isinstance(part, ScriptedCall) and part.tool == tool for part in parts)
