"""The two places where a run touches the world, so that a test can stand in for it or a database keep a record."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from pydantic import BaseModel, JsonValue

from agentc_runtime._agent.definition.context import RunContext, RunView
from agentc_runtime._agent.definition.tools import Tool
from agentc_runtime._agent.state import Waiting
from agentc_runtime._graph.journal import Journal
from agentc_runtime._messages.model import ModelCall
from agentc_runtime._messages.parts import ModelResponse

AgentT = TypeVar("AgentT")


class Effects(ABC):
    """Unlike a capability, it lies below all hooks, and serves the run's sub-agents too."""

    journal: Journal[str] | None = None
    """Where a run keeps what it must not work out again after a crash."""
    cost_cap: str | None = None
    """The name of a cap on what many runs cost. Under one, a model with no price is refused."""
    has_earlier_steps = False
    """Whether the run goes over steps that were stored before a crash."""

    @abstractmethod
    def begin(self, run: RunView[Any], caller: RunContext[Any] | None) -> None:
        """Before a run starts or resumes. `caller` is the call that a sub-agent answers."""

    @abstractmethod
    async def request(
        self, run: RunView[Any], call: ModelCall, send: Callable[[], Awaitable[ModelResponse]]
    ) -> ModelResponse: ...

    @abstractmethod
    async def execute(
        self,
        ctx: RunContext[Any],
        tool: Tool[Any],
        args: BaseModel,
        execute: Callable[[], Awaitable[JsonValue | Waiting]],
    ) -> JsonValue | Waiting: ...

    def finish(self) -> None:  # noqa: B027
        """After a run has ended or paused. An `AgentError` from here fails it."""

    async def rehearse(self, run_with: "Callable[[Effects], Awaitable[object]]") -> None:  # noqa: B027
        """Before a workflow runs. Raises `AgentError` if it does not fit what was finished before a crash."""

    def cut_short(self, run: RunView[Any]) -> None:  # noqa: B027
        """A workflow goes on after a failure, which may have stopped branches before they were replayed."""

    def step_agent(self, run: RunView[Any], agent: AgentT) -> AgentT:
        """The `Agent` that a step of this workflow runs, or a copy to run in its place."""
        return agent

    def step_values(self, run: RunView[Any]) -> dict[str, object] | None:
        """Where a workflow is to put, by their paths, the values of the steps that its spec's tests read."""
        return None

    async def step(self, ctx: RunContext[Any], name: str, perform: Callable[[], Awaitable[JsonValue]]) -> JsonValue:
        """The value of an `agent`, `tool` or `ask` step of a workflow. Its path is `ctx.tool_call_id`."""
        return await perform()
