"""What a run has done so far. All of it is plain data, so that a run can be stored between any two nodes."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from pydantic import JsonValue

from agentc_runtime._core.history import interrupted, repair_history
from agentc_runtime._core.messages import (
    CompactionPart,
    ModelMessage,
    ModelRequest,
    ModelResponse,
    RequestPart,
    RetryPromptPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)
from agentc_runtime._core.model import OutputMode
from agentc_runtime._core.usage import NO_USAGE, Usage


@dataclass(frozen=True, slots=True)
class FinishedCall:
    """A successful tool call, with its arguments as the model wrote them."""

    args_json: str
    result: JsonValue


@dataclass(frozen=True, slots=True)
class Waiting:
    """Why a call has no answer yet."""

    kind: Literal["approval", "external", "agent"]
    args_json: str
    """After repairs and with our own defaults: what a person is shown, and what the tool then gets."""
    inner: "Snapshot | None" = None
    """The run of a sub-agent that has paused."""


@dataclass(slots=True, kw_only=True)
class StepProgress:
    """What has become of the calls of the last response. The first three are by call id."""

    answers: dict[str, ToolReturnPart | RetryPromptPart] = field(default_factory=dict)
    waiting: dict[str, Waiting] = field(default_factory=dict)
    changed_args: dict[str, str] = field(default_factory=dict)
    output_mode: OutputMode | None = None
    offered: list[str] | None = None
    """The tools that could be called, where that changes from step to step."""
    applied: list[bool] = field(default_factory=list)
    """For each capability, whether it applied to the request."""
    output_refusals: list[str] = field(default_factory=list)
    unknown_tool: str | None = None
    retried_tools: dict[str, str] = field(default_factory=dict)
    successful_tools: list[str] = field(default_factory=list)

    def request(self, calls: Sequence[ToolCallPart]) -> ModelRequest:
        """One answer for each call, even if the step did not finish."""
        parts: list[RequestPart] = [self.answers.get(call.tool_call_id) or self._open(call) for call in calls]
        # The calls themselves stay as they were, because providers sign them.
        for call in calls if self.changed_args else ():
            if args := self.changed_args.get(call.tool_call_id):
                note = f"The call of {call.tool_name} was approved with these arguments instead: {args}"
                parts.append(UserPromptPart(note))
        return ModelRequest(parts)

    def _open(self, call: ToolCallPart) -> ToolReturnPart:
        if (waiting := self.waiting.get(call.tool_call_id)) and waiting.kind == "approval":
            return ToolReturnPart(call.tool_name, "Nobody has approved it.", call.tool_call_id, outcome="denied")
        return interrupted(call)


@dataclass(slots=True, kw_only=True)
class RunState:
    run_id: str
    conversation_id: str
    metadata: dict[str, JsonValue]
    today: date
    messages: list[ModelMessage]
    first_new_message: int
    usage: Usage = NO_USAGE
    seconds: float = 0.0
    """Spent before the last pause."""
    step: int = 0
    output_retries: int = 0
    unknown_tool_retries: int = 0
    tool_retries: dict[str, int] = field(default_factory=dict)
    finished_calls: dict[str, list[FinishedCall]] = field(default_factory=dict)
    queued: list[UserPromptPart | CompactionPart] = field(default_factory=list)
    """For the next request."""
    progress: StepProgress | None = None
    """Set while the last message is a response whose calls are being answered."""

    @classmethod
    def new(
        cls, history: Iterable[ModelMessage], conversation_id: str | None, metadata: Mapping[str, JsonValue]
    ) -> "RunState":
        messages, run_id = repair_history(history) if history else [], os.urandom(16).hex()
        return cls(
            run_id=run_id,
            conversation_id=run_id if conversation_id is None else conversation_id,
            metadata={**metadata},
            today=date.today(),
            messages=messages,
            first_new_message=len(messages),
        )

    @property
    def open_calls(self) -> list[ToolCallPart]:
        """Those of the last message, if it is a response."""
        return last.tool_calls if self.messages and isinstance(last := self.messages[-1], ModelResponse) else []

    def history(self, since: int = 0) -> list[ModelMessage]:
        """Fit to be passed to another run."""
        answers = [self.progress.request(self.open_calls)] if self.progress else []
        return repair_history([*self.messages[since:], *answers])


@dataclass(frozen=True, slots=True, kw_only=True)
class Snapshot:
    """A paused run, without its deps."""

    agent: str
    prompt: JsonValue
    state: RunState
    fingerprints: dict[str, str]
    """Of the tools whose calls are waiting."""
