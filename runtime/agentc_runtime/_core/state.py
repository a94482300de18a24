"""What a run has done so far."""

from dataclasses import dataclass, field
from datetime import date

from pydantic import JsonValue

from agentc_runtime._core.messages import ModelMessage
from agentc_runtime._core.usage import Usage


@dataclass(frozen=True, slots=True)
class FinishedCall:
    """A successful tool call, with its arguments as the model wrote them."""

    args_json: str
    result: JsonValue


@dataclass(slots=True, kw_only=True)
class RunState:
    """Plain data, apart from configuration and deps, so that it can be stored between any two nodes."""

    run_id: str
    conversation_id: str
    metadata: dict[str, JsonValue]
    today: date
    messages: list[ModelMessage]
    first_new_message: int
    usage: Usage = field(default_factory=Usage)
    step: int = 0
    output_retries: int = 0
    unknown_tool_retries: int = 0
    tool_retries: dict[str, int] = field(default_factory=dict)
    finished_calls: dict[str, list[FinishedCall]] = field(default_factory=dict)
