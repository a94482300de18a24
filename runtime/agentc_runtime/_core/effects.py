"""The two places where a run touches the world, so that a test can stand in for it or a database keep a record."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, JsonValue

from agentc_runtime._core.capability import ModelCall
from agentc_runtime._core.context import RunContext
from agentc_runtime._core.messages import ModelResponse
from agentc_runtime._core.state import Waiting
from agentc_runtime._core.tools import Tool

if TYPE_CHECKING:
    from agentc_runtime._core.run import Run


class Effects(ABC):
    """Unlike a capability, it lies below all hooks, and serves the run's sub-agents too."""

    @abstractmethod
    def begin(self, run: "Run[Any, Any]", caller: RunContext[Any] | None) -> None:
        """Before a run starts or resumes. `caller` is the call that a sub-agent answers."""

    @abstractmethod
    async def request(
        self, run: "Run[Any, Any]", call: ModelCall, send: Callable[[], Awaitable[ModelResponse]]
    ) -> ModelResponse: ...

    @abstractmethod
    async def execute(
        self,
        ctx: RunContext[Any],
        tool: Tool[Any],
        args: BaseModel,
        execute: Callable[[], Awaitable[JsonValue | Waiting]],
    ) -> JsonValue | Waiting: ...
