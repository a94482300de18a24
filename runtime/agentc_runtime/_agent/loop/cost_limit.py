"""Holding a run to `limits.cost`, which takes the price of every model that it may ask."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from agentc_runtime._agent.definition.config import AgentConfig
from agentc_runtime._agent.state import RunState
from agentc_runtime._messages.cost import cost_text, dollars
from agentc_runtime._messages.errors import AgentError, UsageLimitExceeded
from agentc_runtime._messages.model import Model


def require_price(model: Model, limit: str, *, searches: bool = False) -> None:
    if reason := model._why_unpriced(searches=searches):
        # No `ModelError`, which would quietly pass the request on to the next model.
        error = AgentError(f"{limit} needs the price of {model.id}, but {reason}.")
        error._ends, error._is_setup = "*", True
        raise error


def reachable_models(config: AgentConfig[Any, Any]) -> Iterator[Model]:
    """Its own, and those of its sub-agents, its steps and the agents that it hands off to."""
    found, seen = [config], {id(config)}
    for each in found:
        yield from each.models()
        callees = (tool.run.callee() for tool in each.tools.values())
        for other in [*callees, *(each.handoffs.configs if each.handoffs else ())]:
            if isinstance(other, AgentConfig) and id(other) not in seen:
                seen.add(id(other))
                found.append(other)


def enforce_cost(state: RunState, limit: Decimal | float) -> None:
    cost, most = state.usage.cost, dollars(limit)
    if cost is not None and cost < most:
        return
    spent = "The cost of an earlier reply is unknown" if cost is None else f"The run has cost ${cost_text(cost)}"
    error = UsageLimitExceeded(f"{spent}, and limits.cost is ${cost_text(most)}.")
    error._ends = state.run_id
    raise error
