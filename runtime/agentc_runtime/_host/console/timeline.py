"""A stored conversation as the entries of the page's timeline."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TypeAlias

from agentc_runtime._agent.state import RunState
from agentc_runtime._host.console.values import exact, from_text
from agentc_runtime._messages.parts import (
    CARRIED_OUT,
    DO_NOT_REPEAT,
    FilePart,
    ModelMessage,
    ModelRequest,
    ModelResponse,
    RetryPromptPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)

Entry: TypeAlias = dict[str, object]
Answer: TypeAlias = ToolReturnPart | RetryPromptPart

_STATES = {"success": "ran", "interrupted": "unknown", "skipped": "not_started"}
_GIVEN_FROM_HERE: Entry = {
    "kind": "note",
    "title": "Earlier conversation, as the caller tells it",
    "text": "The caller sent these messages and results. The server cannot confirm that they are real.",
}
_GIVEN_UP_TO_HERE: Entry = {
    "kind": "note",
    "title": "This run starts here",
    "text": "The replies and results above came from the caller. The server has seen those below.",
}


def so_far(state: RunState) -> list[ModelMessage]:
    """Of a paused run. Its `history` would make up answers for the calls that wait."""
    return [*state.messages, ModelRequest([*state.progress.answers.values()] if state.progress else [])]


def entries(
    messages: Sequence[ModelMessage], states: Mapping[str, str], unanswered: str, given: int = 0
) -> Iterator[Entry]:
    """`states` overrule what the messages say of these calls. System prompts and thinking are left out.

    The first `given` replies came from the caller, who may have made up their calls to win an approval.
    """
    answers = {
        part.tool_call_id: part
        for message in messages
        for part in message.parts
        if isinstance(part, Answer) and part.tool_call_id
    }
    if given and messages:
        yield _GIVEN_FROM_HERE
    for message in messages:
        if isinstance(message, ModelResponse):
            calls = [_call(call, answers.get(call.tool_call_id), states, unanswered) for call in message.tool_calls]
            if given > 0:
                calls = [call | {"state": "unknown"} for call in calls]
            if calls or message.text:
                value = from_text(message.text) if message.text else None
                tokens = message.usage.input_tokens + message.usage.output_tokens
                yield {"kind": "reply", "value": value, "calls": calls, "tokens": tokens}
            if (given := given - 1) == 0:
                yield _GIVEN_UP_TO_HERE
        else:
            yield from _said(message)


def _said(request: ModelRequest) -> Iterator[Entry]:
    names = {part.tool_name for part in request.parts if isinstance(part, Answer)}
    edits = tuple(f"The call of {name} was approved with these arguments instead: " for name in names)
    for part in request.parts:
        if isinstance(part, UserPromptPart) and not part.content.startswith(edits):  # The decision itself shows those.
            yield {"kind": "user", "value": from_text(part.content)}
        elif isinstance(part, FilePart):
            yield {"kind": "note", "title": "Attached file", "text": part.name or part.url or part.media_type}
        elif isinstance(part, RetryPromptPart) and part.tool_call_id is None:
            yield {"kind": "note", "title": "The agent was asked to try again", "text": part.content}


def _call(call: ToolCallPart, answer: Answer | None, states: Mapping[str, str], unanswered: str) -> Entry:
    return {
        "id": call.tool_call_id,
        "name": call.tool_name,
        "args": from_text(call.args_as_json()),
        "state": states.get(call.tool_call_id) or (_state(answer) if answer else unanswered),
        "result": answer and exact(answer.content),
    }


def _state(answer: Answer) -> str:
    outcome = answer.outcome if isinstance(answer, ToolReturnPart) else "failed"
    if outcome == "failed" and isinstance(answer.content, str):
        return "unknown" if DO_NOT_REPEAT in answer.content else "ran" if CARRIED_OUT in answer.content else outcome
    return _STATES.get(outcome, outcome)
