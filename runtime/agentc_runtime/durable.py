"""Runs that survive a crash. This needs the `durable` extra."""

from collections.abc import Iterable, Mapping
from math import inf
from pathlib import Path
from typing import Any, Self

from pydantic import JsonValue
from pydantic_core import to_jsonable_python

from agentc_runtime._agent.pause import Approve, Decision, Deny, Return
from agentc_runtime._api.agent import Agent
from agentc_runtime._extras import needs_extra
from agentc_runtime._host.runs.records import RunRecord
from agentc_runtime._host.runs.runs import NotWaiting, TooManyRuns, UnknownRun
from agentc_runtime._host.runs.served_agent import served_by_name
from agentc_runtime._messages.model import Model
from agentc_runtime._messages.parts import ModelMessage

with needs_extra("durable"):
    from agentc_runtime._host.runs.database import DatabaseRuns

__all__ = ["DurableRuns", "NotWaiting", "RunRecord", "TooManyRuns", "UnknownRun"]


class DurableRuns:
    """A worker, for as long as its `async with` block lasts. Then runs under way get `drain` seconds to end.

    `deps` are given to every run of each agent that has them, and are never stored.
    """

    def __init__(
        self,
        agents: Iterable[Agent[Any, Any]],
        *,
        database: str | Path = "agentc-runs.sqlite",
        deps: Mapping[str, object] | None = None,
        model: Model | str | None = None,
        concurrency: int = 100,
        drain: float = 30,
    ) -> None:
        self._runs = DatabaseRuns(served_by_name(agents, deps, model), concurrency, database)
        self._drain = drain

    async def __aenter__(self) -> Self:
        await self._runs.open()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._runs.close(self._drain)

    async def start(
        self,
        agent: Agent[Any, Any],
        prompt: object,
        *,
        deps: Mapping[str, object] | None = None,
        history: Iterable[ModelMessage] = (),
        conversation_id: str | None = None,
        metadata: Mapping[str, JsonValue] | None = None,
    ) -> str:
        """The run's id, once it is stored. `prompt` is text or the agent's `Input`. Raises `ValueError`."""
        served = self._runs.agents.get(agent._interface.module)
        if served is None or served.agent is not agent:
            raise ValueError(f"The agent '{agent.name}' is not one of this worker's.")
        given = agent._validated_prompt(prompt)
        written = agent._input.dump(given) if agent._input else _as_json(given)
        job = served.new_job(written, _as_json(deps or {}), history, conversation_id, metadata)
        return (await self._runs.start(job)).id

    async def get(self, run_id: str) -> RunRecord:
        return await self._runs.get(run_id)

    async def wait(self, run_id: str) -> RunRecord:
        """Until the run pauses or ends."""
        return await self._runs.get(run_id, inf)

    async def decide(self, run_id: str, decisions: Mapping[str, Decision], *, by: str | None = None) -> None:
        """Has a paused run carry on. After a `ValueError` it is still paused."""
        await self._runs.decide(run_id, {call_id: _written(decision) for call_id, decision in decisions.items()}, by)

    async def cancel(self, run_id: str) -> RunRecord:
        return await self._runs.cancel(run_id)


def _written(decision: Decision) -> JsonValue:
    match decision:
        case Approve(args):
            return "approve" if args is None else {"approve": _as_json(args)}
        case Deny(message):
            return {"deny": message}
        case Return(value):
            return {"result": _as_json(value)}
    raise TypeError(f"A decision is Approve(), Deny() or Return(...), not {decision!r}.")


def _as_json(value: object) -> JsonValue:
    data: JsonValue = to_jsonable_python(value, by_alias=True)
    return data
