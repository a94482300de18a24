"""The fixed part of a workflow, which all its runs share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

from pydantic import BaseModel

from agentc_runtime._agent.definition.config import AgentConfig
from agentc_runtime._agent.definition.context import DepsT, RunContext
from agentc_runtime._agent.definition.output import OutputT
from agentc_runtime._agent.definition.tools import Tool, ToolRunner
from agentc_runtime._values.codec import Codec

T = TypeVar("T")


class Question(BaseModel):
    question: str


_QUESTION = Codec(Question)


class _Person(ToolRunner[object]):
    is_external = True

    async def call(self, ctx: RunContext[object], args: BaseModel) -> object:
        raise TypeError("only a person can answer a question")


class Ask(Generic[T]):
    """An `ask` step, which waits as an external call named after its id.

    `key` tells it from another with the same id, in a different branch.
    """

    def __init__(self, id_: str, returns: Codec[T], *, key: str | None = None) -> None:
        self.key = f"ask {key or id_}"
        self.returns = returns
        self.tool = Tool[object](name=id_, description=None, args=_QUESTION, run=_Person(), returns=returns)


@dataclass(kw_only=True)
class WorkflowConfig(AgentConfig[DepsT, OutputT]):
    asks: Sequence[Ask[Any]]
    agents: Sequence[Tool[Any]]
    """One for each agent that a step runs. They are never called: they tell which agent a pause is inside."""
    can_pause: bool

    @cached_property
    def tools(self) -> Mapping[str, Tool[DepsT]]:
        """Whatever a step can wait for. No tool's name holds a space."""
        asks = {ask.key: ask.tool for ask in self.asks}
        agents = {agent_key(tool.name): tool for tool in self.agents}
        return {**{tool.name: tool for tool in self.own_tools}, **asks, **agents}

    @cached_property
    def one_at_a_time(self) -> frozenset[str]:
        """The tools whose calls never overlap: the sequential ones, and those with rules about each other's calls."""
        watched = (name for guard in self.guards.values() for name in guard.watched)
        return frozenset([*self.guards, *watched, *(tool.name for tool in self.own_tools if tool.sequential)])

    @cached_property
    def plain_tools(self) -> frozenset[str]:
        """Those whose calls have no rules to pass, cannot wait, and are read by nothing afterwards."""
        if self.guards or any(tool.run.template or tool.run.callee() for tool in self.own_tools):
            return frozenset()
        return frozenset(t.name for t in self.own_tools if not (t.when or t.checks or t.approval or t.run.is_external))


def agent_key(name: str) -> str:
    return f"agent {name}"
