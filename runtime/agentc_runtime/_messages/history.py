"""Histories: making one fit to send, and storing it."""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from functools import cache
from types import UnionType
from typing import Annotated

from pydantic import Discriminator, JsonValue, TypeAdapter
from pydantic_core import from_json, to_json

from agentc_runtime._dataclasses import dataclass
from agentc_runtime._messages.parts import (
    CompactionPart,
    ModelMessage,
    ModelRequest,
    ModelResponse,
    RequestPart,
    ResponsePart,
    RetryPromptPart,
    SystemPromptPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)
from agentc_runtime._values.problems import InvalidValue, Problem
from agentc_runtime._values.stored import read_stored

_VERSION = 1


def interrupted(call: ToolCallPart) -> ToolReturnPart:
    message = "This call was interrupted. It may or may not have taken effect."
    return ToolReturnPart(call.tool_name, message, call.tool_call_id, outcome="interrupted")


def repair_history(messages: Iterable[ModelMessage]) -> list[ModelMessage]:
    """A copy in which adjacent requests are one, and each call has exactly one answer, in the request after it."""
    repaired: list[ModelMessage] = []
    calls: list[ToolCallPart] = []
    parts: list[RequestPart] = []
    for message in messages:
        if isinstance(message, ModelRequest):
            _expect_parts(message, RequestPart)
            parts += message.parts
        elif isinstance(message, ModelResponse):
            _expect_parts(message, ResponsePart)
            repaired += [*_answering(calls, parts), message]
            calls, parts = message.tool_calls, []
        else:
            raise TypeError(f"A history holds ModelRequest and ModelResponse objects, not {type(message).__name__}.")
    return repaired + _answering(calls, parts)


def _expect_parts(message: ModelMessage, allowed: UnionType) -> None:
    for part in message.parts:
        if not isinstance(part, allowed):
            raise TypeError(f"A {type(message).__name__} in the history cannot have a {type(part).__name__} as a part.")


def _answering(calls: list[ToolCallPart], parts: list[RequestPart]) -> list[ModelRequest]:
    """The request, if there is anything to say, that follows a response with these calls."""
    answers: defaultdict[str, deque[RequestPart]] = defaultdict(deque)
    others: list[RequestPart] = []
    for part in parts:
        if isinstance(part, ToolReturnPart | RetryPromptPart) and part.tool_call_id is not None:
            answers[part.tool_call_id].append(part)
        else:
            others.append(part)
    kept = [found.popleft() if (found := answers[call.tool_call_id]) else interrupted(call) for call in calls]
    return [ModelRequest(kept + others)] if kept or others else []


def compacted(messages: Sequence[ModelMessage]) -> Sequence[ModelMessage]:
    """What a model is sent: the last summary, in place of the messages that it stands for."""
    summaries = [(at, p) for at, message in enumerate(messages) for p in message.parts if isinstance(p, CompactionPart)]
    if not summaries:
        return messages
    at, summary = summaries[-1]
    start = first_kept(messages[: at + 1], summary.keeps)
    system = [part for message in messages[:start] for part in message.parts if isinstance(part, SystemPromptPart)]
    opening = ModelRequest([*system, UserPromptPart(f"A summary of the conversation so far:\n\n{summary.content}")])
    kept = (
        ModelRequest([p for p in m.parts if not isinstance(p, CompactionPart)]) if isinstance(m, ModelRequest) else m
        for m in messages[start:]
    )
    return repair_history([opening, *kept])


def first_kept(messages: Sequence[ModelMessage], responses: int) -> int:
    """Where the last so many responses start. With none, it is the last request."""
    positions = [at for at, message in enumerate(messages) if isinstance(message, ModelResponse)]
    return positions[-responses:][0] if responses > 0 and positions else len(messages) - 1


def revealed_in(messages: Iterable[ModelMessage]) -> set[str]:
    results = (part for message in messages for part in message.parts if isinstance(part, ToolReturnPart))
    return {name for result in results for name in result.reveals}


def has_system_prompt(messages: Iterable[ModelMessage]) -> bool:
    return any(isinstance(part, SystemPromptPart) for message in messages for part in message.parts)


def without_system_prompts(messages: Iterable[ModelMessage]) -> list[ModelMessage]:
    return [
        ModelRequest([p for p in m.parts if not isinstance(p, SystemPromptPart)]) if isinstance(m, ModelRequest) else m
        for m in messages
    ]


def with_system_prompt(messages: Iterable[ModelMessage], text: str) -> list[ModelMessage]:
    """A copy with this system prompt, or with none, in place of any that it has."""
    return repair_history([ModelRequest([SystemPromptPart(text)] if text else []), *without_system_prompts(messages)])


@dataclass
class _Stored:
    version: int
    messages: list[Annotated[ModelMessage, Discriminator("kind")]]


@cache
def _stored() -> TypeAdapter[_Stored]:
    return TypeAdapter(_Stored)


def storable(content: JsonValue) -> JsonValue:
    """A tool's result, unless it would keep the history from being sent, or stored and read back."""
    try:
        from_json(to_json([[[[[content]]]]]))  # As deep as it lies in stored messages.
    except ValueError as error:
        raise InvalidValue([Problem((), f"Input cannot be kept as JSON: {error}", content)]) from None
    return content


def dump_messages(messages: Sequence[ModelMessage]) -> str:
    """The messages as versioned JSON, which `load_messages` reads."""
    return _stored().dump_json(_Stored(_VERSION, list(messages))).decode()


def load_messages(text: str | bytes) -> list[ModelMessage]:
    """The messages that `dump_messages` wrote. Anything else raises `ValueError`."""
    return read_stored(text, _stored(), what="history", key="messages", version=_VERSION).messages
