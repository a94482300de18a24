"""The tools behind a pause's calls, and whether an answer would do for one, told without resuming the run."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from agentc_runtime._agent.definition.tools import Callee, Tool
from agentc_runtime._agent.pause import Paused, inner_id
from agentc_runtime._agent.state import Snapshot, WaitingCall
from agentc_runtime._api.agent import Agent


@dataclass(frozen=True)
class WaitingTool:
    """A pending call. It has no `tool` if the spec has lost that since the run paused."""

    id: str
    call: WaitingCall
    tool: Tool[Any] | None
    runs: tuple[tuple[Snapshot, Callee | None], ...]
    """From the outermost run to the one that made the call, each with the agent that holds it."""

    @property
    def description(self) -> str | None:
        return self.tool.description if self.tool else None


def waiting_tools(agent: Agent[Any, Any], paused: Paused) -> Iterator[WaitingTool]:
    """In the order of `paused.pending`."""
    return _waiting_tools(agent._config, paused._snapshot, "", ())


def _waiting_tools(
    config: Callee | None, snapshot: Snapshot, prefix: str, outer: tuple[tuple[Snapshot, Callee | None], ...]
) -> Iterator[WaitingTool]:
    holder = config.reached(snapshot.holder) if config else None
    runs = (*outer, (snapshot, holder))
    for call_id, call in snapshot.state.waiting_calls.items():
        tool = holder.tools.get(call.key) if holder else None
        if call.waiting.kind != "agent":
            yield WaitingTool(prefix + call_id, call, tool, runs)
        elif inner := call.waiting.inner:
            yield from _waiting_tools(tool.run.callee() if tool else None, inner, prefix + inner_id(call_id), runs)


def fits_result(agent: Agent[Any, Any], paused: Paused, call_id: str, json_text: str) -> bool:
    """False too if the call's tool cannot be found."""
    tool = next((each.tool for each in waiting_tools(agent, paused) if each.id == call_id), None)
    if tool is None or tool.returns is None:
        return False
    try:
        tool.returns.parse(json_text)
    except ValueError:
        return False
    return True
