"""A run as the page shows it: in the spec's descriptions, and with the types that its forms are made from."""

import re
from collections.abc import Iterator

from pydantic import JsonValue

from agentc_runtime._agent.pause import Approve, Deny, Paused, Return, read_decision
from agentc_runtime._agent.state import RunState
from agentc_runtime._host.answers import WaitingTool, waiting_tools
from agentc_runtime._host.console.forms import form_for
from agentc_runtime._host.console.timeline import Entry, entries, so_far
from agentc_runtime._host.console.values import exact, from_text
from agentc_runtime._host.runs.listing import time_text
from agentc_runtime._host.runs.records import ENDED, UNDER_WAY, RunRecord
from agentc_runtime._host.runs.served_agent import ServedAgent
from agentc_runtime._host.runs.trail import ended_steps
from agentc_runtime._messages.parts import ModelResponse
from agentc_runtime._messages.usage import usage_as_json

_FILE = re.compile(r"data:([\w.+/-]+)(?:;name=[^;,]*)?;base64,[\w+/=]*")


def view(served: ServedAgent, run: RunRecord, *, with_inner: bool) -> dict[str, object]:
    """`with_inner` adds a workflow's steps and sub-agents' conversations, which a run's own caller is not shown."""
    pause = Paused.from_json(run._pause) if run._pause else None
    pending = [*waiting_tools(served.agent, pause)] if pause and run.status == "paused" else []
    decisions = [*_decisions(run, pause, with_inner)]
    given = pause._snapshot.prompt if pause else None
    return {
        "agent": run.agent,
        "description": _description(served.agent._config),
        "status": run.status,
        "caller": run.caller,
        "created_at": run.created_at and time_text(run.created_at),
        "usage": usage_as_json(run.usage),
        "input": None
        if given is None
        else {"value": exact(_without_files(given)), "form": form_for(served.agent._input)},
        "pending": [_pending(each, with_inner, run._given_replies) for each in pending],
        "decisions": decisions,
        "timeline": [*_timeline(run, pause._snapshot.state if pause else None, decisions, with_inner)],
        "output": exact(run.output),
        "error": run.error,
    }


def _description(config: object) -> str | None:
    """One that is a template needs a run's deps, and is left out."""
    return text if isinstance(text := getattr(config, "description", None), str) else None


def _pending(each: WaitingTool, with_inner: bool, given: int) -> Entry:
    tool, state = each.tool, each.runs[-1][0].state
    is_question = each.call.key != each.call.name
    is_inner = with_inner and len(each.runs) > 1
    # A sub-agent may have been handed the caller's history.
    handed = sum(isinstance(message, ModelResponse) for message in state.messages[: state.first_new_message])
    return {
        "id": each.id,
        "kind": "question" if is_question else each.call.waiting.kind,
        "name": each.call.name,
        "description": each.description,
        "agents": [{"name": snapshot.holder, "description": _description(holder)} for snapshot, holder in each.runs],
        "args": from_text(each.call.waiting.args_json),
        "form": form_for(tool.args) if tool else None,
        "returns": form_for(tool.returns) if tool and each.call.waiting.kind == "external" else None,
        "within": each.id.rpartition("/")[0],
        "timeline": [*entries(so_far(state), {}, "waiting", min(given, handed))] if is_inner else [],
    }


def _decisions(run: RunRecord, pause: Paused | None, with_inner: bool) -> Iterator[Entry]:
    # The last pause's decisions are at the end, and a run that is under way has yet to note what came of them.
    settled = len(run.decisions) - (len(pause.pending) if pause and run.status in UNDER_WAY else 0)
    calls = [*[None] * (len(run.decisions) - len(run._calls)), *run._calls]
    for index, (decided, call) in enumerate(zip(run.decisions, calls, strict=True)):
        outcome: str = "under_way" if index >= settled else call.outcome if call else "unknown"
        outcome = "" if call and call.is_external else outcome
        shown: Entry
        match read_decision(decided.tool_call_id, decided.decision), decided.decision:
            case Deny(reason), _:
                shown = {"kind": "denied", "value": exact(reason) if reason else None}
            case Return(), {"result": value}:
                shown = {"kind": "answered", "value": exact(value)}
            case Approve(), {"approve": args}:
                shown = {"kind": "edited", "value": exact(args), "outcome": outcome}
            case _:
                shown = {"kind": "approved", "outcome": outcome}
        yield shown | {
            "id": decided.tool_call_id,
            "name": decided.tool_name,
            "by": decided.by,
            "at": time_text(decided.at),
            "description": call and call.description,
            "args": call and from_text(call.args_json),
            "message": call.message if call and with_inner else "",
        }


def _timeline(run: RunRecord, paused: RunState | None, decisions: list[Entry], with_inner: bool) -> Iterator[Entry]:
    states = {str(each["id"]): str(each.get("outcome") or each["kind"]) for each in decisions}
    if run.status == "paused" and paused:
        states |= dict.fromkeys(paused.waiting_calls, "waiting")
    unanswered = "waiting" if run.status == "paused" else "unknown" if run.status in ENDED else "under_way"
    messages = so_far(paused) if paused and run.status not in ENDED else run.messages
    workflow = paused.workflow if paused else None
    yield from entries(messages, states, unanswered, run._given_replies)
    if paused and workflow and workflow.prompt and len(paused.messages) == paused.first_new_message:
        yield {"kind": "user", "value": exact(workflow.prompt)}  # No step has put it into the conversation.
    if not with_inner:
        return
    steps = {step.path: step for step in run._steps or ended_steps(workflow)}
    for path, step in steps.items():
        state = states[path] if states.get(path) in ("unknown", "not_started") else step.state
        yield {"kind": "step", "path": path, "does": step.does, "state": state, "message": step.message}
    for path, call in workflow.waiting.items() if workflow and run.status not in ENDED else ():
        yield {"kind": "step", "path": path, "does": call.key, "state": states.get(path, unanswered)}


def _without_files(value: JsonValue) -> JsonValue:
    """A file's content is of no use as text, and may be megabytes."""
    if isinstance(value, dict):
        return {name: _without_files(inner) for name, inner in value.items()}
    if isinstance(value, list):
        return [_without_files(item) for item in value]
    if isinstance(value, str) and (file := _FILE.fullmatch(value)):
        return f"A file ({file[1]})"
    return value
