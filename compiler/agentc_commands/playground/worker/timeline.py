"""A run's events, as the page's timeline shows them."""

import json

from agentc_commands.playground.display import pretty, readable
from agentc_runtime import (
    HandoffEvent,
    NestedEvent,
    PartDeltaEvent,
    PartEndEvent,
    PartStartEvent,
    RetryEvent,
    StepEndEvent,
    StepStartEvent,
    StreamEvent,
    ToolCallEvent,
    ToolCallPart,
    ToolResultEvent,
    ToolReturnPart,
)


def entry(event: StreamEvent[object, object]) -> dict[str, object] | None:
    fields: dict[str, object]
    match event:
        case PartStartEvent(index=index, part=part):
            name = part.tool_name if isinstance(part, ToolCallPart) else None
            fields = {"index": index, "part": part.kind, "name": name}
        case PartDeltaEvent(index=index, delta=delta):
            fields = {"index": index, "text": delta}
        case PartEndEvent(index=index, part=ToolCallPart() as call):
            fields = {"index": index, "id": call.tool_call_id, "text": _arguments(call)}
        case ToolCallEvent(call=call):
            fields = {"id": call.tool_call_id, "name": call.tool_name, "text": _arguments(call)}
        case ToolResultEvent(result=result):
            outcome = result.outcome if isinstance(result, ToolReturnPart) else "refused"
            fields = {"id": result.tool_call_id, "outcome": outcome, "text": readable(result.content)}
        case RetryEvent(cause=cause, message=message, discard_parts=discard):
            fields = {"cause": cause, "text": message, "discard": discard}
        case StepStartEvent(path=path, name=name, step_kind=kind):
            fields = {"path": path, "name": name, "text": kind}
        case StepEndEvent(path=path, outcome=ending, message=reason):
            fields = {"path": path, "outcome": ending, "text": reason}
        case HandoffEvent(agent=agent, step=0):  # Before any request, so the handoff was in an earlier turn.
            fields = {"text": f"{agent} still holds the conversation"}
        case HandoffEvent(agent=agent, previous=previous):
            fields = {"text": f"{previous} hands over to {agent}"}
        case NestedEvent(path=path, agent=agent, event=inner):
            return (shown := entry(inner)) and shown | {"within": path, "agent": agent}
        case _:
            return None
    return {"kind": event.kind, "step": event.step, **fields}


def _arguments(call: ToolCallPart) -> str:
    try:
        return pretty(json.loads(call.args_as_json()))
    except (ValueError, RecursionError):
        return call.args_as_json()
