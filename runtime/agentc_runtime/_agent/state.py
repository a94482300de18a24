"""What a run has done so far. All of it is plain data, so that a run can be stored between any two nodes."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import field
from datetime import date
from typing import Annotated, Literal

from pydantic import Field, JsonValue

from agentc_runtime._dataclasses import dataclass
from agentc_runtime._messages.history import interrupted, repair_history
from agentc_runtime._messages.model import OutputMode
from agentc_runtime._messages.parts import (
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
from agentc_runtime._messages.usage import NO_USAGE, Usage


@dataclass(slots=True)
class FinishedCall:
    """A successful tool call, with the arguments that it ran with."""

    args_json: str
    result: JsonValue


@dataclass(frozen=True, slots=True)
class DeniedCall:
    """A call that was refused at a pause, with its arguments as they were shown."""

    args_json: str
    message: str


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

    def request(self, calls: Sequence[ToolCallPart], allowed: Collection[str] = ()) -> ModelRequest:
        """One answer for each call, even if the step did not finish. A person has `allowed` the calls of these ids."""
        parts: list[RequestPart] = [self.answers.get(call.tool_call_id) or self._open(call, allowed) for call in calls]
        # The calls themselves stay as they were, because providers sign them.
        for call in calls if self.changed_args else ():
            if args := self.changed_args.get(call.tool_call_id):
                note = f"The call of {call.tool_name} was approved with these arguments instead: {args}"
                parts.append(UserPromptPart(note))
        return ModelRequest(parts)

    def _open(self, call: ToolCallPart, allowed: Collection[str]) -> ToolReturnPart:
        waiting = self.waiting.get(call.tool_call_id)
        if waiting and waiting.kind == "approval" and call.tool_call_id not in allowed:
            return ToolReturnPart(call.tool_name, "Nobody has approved it.", call.tool_call_id, outcome="denied")
        return interrupted(call)


@dataclass(frozen=True, slots=True)
class WaitingCall:
    """`key` finds its tool among those of the agent, and `name` is what a person is shown."""

    key: str
    name: str
    waiting: Waiting


@dataclass(frozen=True, slots=True)
class FinishedStep:
    """The value of the agent, tool or question that `does` names. For a failure, the step's name and the message."""

    does: str
    value: JsonValue
    denied: bool = False


@dataclass(slots=True, kw_only=True)
class WorkflowState:
    """The first two are by the steps' paths. The thread `main` is the run's own messages."""

    finished: dict[str, FinishedStep] = field(default_factory=dict)
    waiting: dict[str, WaitingCall] = field(default_factory=dict)
    threads: dict[str, list[ModelMessage]] = field(default_factory=dict)
    prompt: str = ""
    """Of a workflow that takes text."""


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
    denied_calls: dict[str, list[DeniedCall]] = field(default_factory=dict)
    uncertain_calls: dict[str, list[str]] = field(default_factory=dict)
    """The arguments of calls that gave no result, but may have taken effect."""
    has_unknown_outcome: bool = False
    """Of a run that works for another: whether nobody knows what became of one of its calls, at any depth."""
    queued: list[UserPromptPart | CompactionPart] = field(default_factory=list)
    """For the next request."""
    progress: StepProgress | None = None
    """Set while the last message is a response whose calls are being answered."""
    workflow: WorkflowState | None = None
    route: Annotated[tuple[str, ...], Field(exclude_if=lambda route: not route)] = ()
    """After a handoff, the agents from the first to the one that holds the conversation."""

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

    @property
    def waiting_calls(self) -> Mapping[str, WaitingCall]:
        """By call id."""
        if self.workflow:
            return self.workflow.waiting
        waiting = self.progress.waiting if self.progress else {}
        calls = (call for call in self.open_calls if call.tool_call_id in waiting)
        return {c.tool_call_id: WaitingCall(c.tool_name, c.tool_name, waiting[c.tool_call_id]) for c in calls}

    def history(self, since: int = 0, allowed: Collection[str] = ()) -> list[ModelMessage]:
        """Fit to be passed to another run."""
        answers = [self.progress.request(self.open_calls, allowed)] if self.progress else []
        return repair_history([*self.messages[since:], *answers])


@dataclass(frozen=True, slots=True, kw_only=True)
class Snapshot:
    """A paused run, without its deps."""

    agent: str
    prompt: JsonValue
    state: RunState
    fingerprints: dict[str, str]
    """Of the tools whose calls are waiting."""

    @property
    def holder(self) -> str:
        """The agent that has paused, which after a handoff is not the one that was run."""
        return self.state.route[-1] if self.state.route else self.agent

    @property
    def holds_workflow(self) -> bool:
        """Whether it is the run of one, or waits for one at any depth."""
        inner = (call.waiting.inner for call in self.state.waiting_calls.values())
        return self.state.workflow is not None or any(each and each.holds_workflow for each in inner)
