"""Checks the decisions on a pause, all of them before any takes effect."""

from collections.abc import Iterator, Mapping
from dataclasses import field
from typing import Any, Literal, TypeAlias

from pydantic import JsonValue
from pydantic_core import PydanticSerializationError, to_json

from agentc_runtime._agent.definition.tools import Callee, Tool
from agentc_runtime._agent.pause import Approve, Decision, Deny, Paused, Return, inner_id
from agentc_runtime._agent.state import Snapshot, Waiting
from agentc_runtime._dataclasses import dataclass
from agentc_runtime._values.codec import InvalidValue

CallOutcome: TypeAlias = Literal["not_started", "unknown", "failed", "ran"]


@dataclass(slots=True)
class Execution:
    """How far an approved call has come, for whoever approved it."""

    outcome: CallOutcome = "not_started"
    message: str = ""


@dataclass(frozen=True, slots=True)
class Approved:
    args_json: str
    changed: bool = False
    inner: "tuple[Snapshot, Verdicts] | None" = None
    """Where a sub-agent carries on."""
    execution: Execution = field(default_factory=Execution, compare=False)


@dataclass(frozen=True, slots=True)
class Returned:
    args_json: str
    result: JsonValue


Verdicts: TypeAlias = dict[str, Approved | Returned | Deny]


def validate_decisions(paused: Paused, decisions: Mapping[str, Decision], config: Callee) -> Verdicts:
    """Raises `ValueError`."""
    if not isinstance(paused, Paused):
        raise TypeError(f"Expected a Paused, not {type(paused).__name__}. Read a stored one with Paused.from_json.")
    pending = {call.tool_call_id: call.tool_name for call in paused.pending}
    if unknown := sorted(decisions.keys() - pending.keys()):
        raise ValueError(f"No pending call has the id '{unknown[0]}'. The ids are: {', '.join(pending)}.")
    if missing := [f"{name} ({call_id})" for call_id, name in pending.items() if call_id not in decisions]:
        raise ValueError(f"Every pending call needs a decision, but there is none for {', '.join(missing)}.")
    return _verdicts(paused._snapshot, decisions, config, "")


def executions(verdicts: Verdicts, prefix: str = "") -> Iterator[tuple[str, Execution]]:
    """Of the approved calls at any depth, with the ids that they had while pending."""
    for call_id, verdict in verdicts.items():
        if isinstance(verdict, Approved) and verdict.inner:
            yield from executions(verdict.inner[1], prefix + inner_id(call_id))
        elif isinstance(verdict, Approved):
            yield prefix + call_id, verdict.execution


def _verdicts(snapshot: Snapshot, decisions: Mapping[str, Decision], config: Callee, prefix: str) -> Verdicts:
    if snapshot.agent != config.name:
        raise ValueError(f"This run belongs to the agent '{snapshot.agent}', not to '{config.name}'.")
    if (holder := config.reached(snapshot.holder)) is None:
        raise ValueError(f"This run paused in '{snapshot.holder}', to which '{config.name}' no longer hands off.")
    verdicts: Verdicts = {}
    for call_id, call in snapshot.state.waiting_calls.items():
        tool, waiting = holder.tools.get(call.key), call.waiting
        if tool is None or tool.fingerprint != snapshot.fingerprints.get(call.key):
            raise ValueError(
                f"The tool '{call.name}' of '{holder.name}' has {'changed' if tool else 'been removed'} since "
                "the run paused. Resume it with the earlier spec, or start a new run with paused.messages as history."
            )
        if waiting.kind != "agent":
            verdicts[call_id] = _verdict(tool, waiting, decisions[prefix + call_id])
        elif waiting.inner and (callee := tool.run.callee()):
            inner = _verdicts(waiting.inner, decisions, callee, prefix + inner_id(call_id))
            verdicts[call_id] = Approved(waiting.args_json, inner=(waiting.inner, inner))
    return verdicts


def _verdict(tool: Tool[Any], waiting: Waiting, decision: Decision) -> Approved | Returned | Deny:
    try:
        match decision:
            case Deny(message):
                return Deny(str(message).encode(errors="backslashreplace").decode())
            case Return(value):
                return Returned(waiting.args_json, tool.given_result(value))
            case Approve() if waiting.kind == "external":
                raise ValueError(f"The call of '{tool.name}' waits for a result: pass Return(...) or Deny(...).")
            case Approve(None):
                return Approved(waiting.args_json)
            case Approve(args):
                return Approved(tool.settled(tool.args.parse(to_json(args, by_alias=True).decode())), changed=True)
    except (InvalidValue, PydanticSerializationError) as error:
        what = "result" if isinstance(decision, Return) else "arguments"
        raise ValueError(f"The decision on '{tool.name}' has invalid {what}: {error}") from None
    raise TypeError(f"A decision is Approve(), Deny() or Return(...), not {decision!r}.")
