"""What a streamed run tells its reader. `step` numbers the run's requests from 1, and `index` the parts of a reply."""

from dataclasses import field
from typing import Generic, Literal, TypeAlias, TypeVar

from pydantic import JsonValue

from agentc_runtime._dataclasses import dataclass
from agentc_runtime._messages.parts import ResponsePart, RetryPromptPart, ToolCallPart, ToolReturnPart

OutputT_co = TypeVar("OutputT_co", covariant=True)
PartialT_co = TypeVar("PartialT_co", covariant=True)

PartKind: TypeAlias = Literal["text", "thinking", "tool-call"]
StepKind: TypeAlias = Literal[
    "agent", "tool", "ask", "value", "if", "match", "for_each", "parallel", "repeat", "return", "fail"
]
StepOutcome: TypeAlias = Literal["success", "failed", "paused", "cancelled"]
RetryCause: TypeAlias = Literal["model", "transport", "fallback"]


@dataclass(frozen=True, slots=True, kw_only=True)
class PartStartEvent:
    """A part of the reply begins. It is still empty, but a tool call has its name."""

    kind: Literal["part-start"] = field(default="part-start", repr=False)
    step: int
    index: int
    part: ResponsePart


@dataclass(frozen=True, slots=True, kw_only=True)
class PartDeltaEvent:
    """More of a part's text, or of the JSON of a tool call's arguments."""

    kind: Literal["part-delta"] = field(default="part-delta", repr=False)
    step: int
    index: int
    part_kind: PartKind
    delta: str


@dataclass(frozen=True, slots=True, kw_only=True)
class PartEndEvent:
    """The reply has arrived whole, and this is the part as the history holds it."""

    kind: Literal["part-end"] = field(default="part-end", repr=False)
    step: int
    index: int
    part: ResponsePart


@dataclass(frozen=True, slots=True, kw_only=True)
class ToolCallEvent:
    """The model called a tool, which has not run yet. A call that gives the output is not announced."""

    kind: Literal["tool-call"] = field(default="tool-call", repr=False)
    step: int
    call: ToolCallPart


@dataclass(frozen=True, slots=True, kw_only=True)
class ToolResultEvent:
    """An announced call got its answer."""

    kind: Literal["tool-result"] = field(default="tool-result", repr=False)
    step: int
    result: ToolReturnPart | RetryPromptPart


@dataclass(frozen=True, slots=True, kw_only=True)
class RetryEvent:
    """A model is asked again, so any partial output is void.

    With `discard_parts`, the parts of this step are void too: they join no history, and `index` starts again at 0.
    """

    kind: Literal["retry"] = field(default="retry", repr=False)
    step: int
    cause: RetryCause
    message: str
    discard_parts: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class PartialOutputEvent(Generic[PartialT_co]):
    """The output as far as it is written, not yet checked. It replaces the one before."""

    kind: Literal["partial-output"] = field(default="partial-output", repr=False)
    step: int
    output: PartialT_co


@dataclass(frozen=True, slots=True, kw_only=True)
class FinalResultEvent(Generic[OutputT_co]):
    """The run is over, and this is its checked output."""

    kind: Literal["final-result"] = field(default="final-result", repr=False)
    step: int
    output: OutputT_co


@dataclass(frozen=True, slots=True, kw_only=True)
class StepStartEvent:
    """A step of a workflow begins. `name` is its id if it has one, and `path` adds the rounds and items around it."""

    kind: Literal["step-start"] = field(default="step-start", repr=False)
    step: int = 1
    path: str
    name: str
    step_kind: StepKind


@dataclass(frozen=True, slots=True, kw_only=True)
class StepEndEvent:
    """The step has ended, or has to wait. `message` says why it failed."""

    kind: Literal["step-end"] = field(default="step-end", repr=False)
    step: int = 1
    path: str
    name: str
    outcome: StepOutcome
    message: str | None


@dataclass(frozen=True, slots=True, kw_only=True)
class HandoffEvent:
    """`agent` has taken the conversation over from `previous`, so any partial output is void."""

    kind: Literal["handoff"] = field(default="handoff", repr=False)
    step: int
    agent: str
    previous: str


@dataclass(frozen=True, slots=True, kw_only=True)
class NestedEvent:
    """An event of an agent that works for this run, as a step or as a tool. It is never a `NestedEvent` itself.

    `path` is the step's path or the call's id. Further in, it is those on the way, joined by `/`. Outputs are JSON.
    """

    kind: Literal["nested"] = field(default="nested", repr=False)
    step: int
    path: str
    agent: str
    event: "StreamEvent[JsonValue, JsonValue]"


StreamEvent: TypeAlias = (
    PartStartEvent
    | PartDeltaEvent
    | PartEndEvent
    | ToolCallEvent
    | ToolResultEvent
    | RetryEvent
    | StepStartEvent
    | StepEndEvent
    | HandoffEvent
    | NestedEvent
    | FinalResultEvent[OutputT_co]
    | PartialOutputEvent[PartialT_co]
)
"""`StreamEvent[Output, PartialOutput]`."""
