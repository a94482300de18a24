"""Calling the hooks that a run's capabilities define, in their order."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any, Generic, TypeVar

from pydantic import BaseModel

from agentc_runtime._agent.definition.checks import DepsT_contra
from agentc_runtime._agent.definition.context import RunContext
from agentc_runtime._agent.definition.tools import Tool
from agentc_runtime._dataclasses import dataclass
from agentc_runtime._messages.model import ToolDefinition
from agentc_runtime._messages.parts import ToolCallPart

T = TypeVar("T")
Hook = Callable[..., Awaitable[Any]]


class BaseCapability(Generic[DepsT_contra]):
    """A capability as a run keeps it. The public `Capability` adds the hooks, whose types need the whole loop."""

    @classmethod
    def _overridden(cls) -> frozenset[str]:
        """The names of the hooks that it defines."""
        return frozenset()


@dataclass(frozen=True, slots=True, kw_only=True)
class ToolUse:
    """A call whose arguments are valid, and approved if they had to be."""

    definition: ToolDefinition
    call: ToolCallPart
    args: BaseModel


@dataclass(frozen=True)
class Mount(Generic[DepsT_contra]):
    """A capability of an agent. It takes part while all its conditions hold."""

    make: Callable[[], BaseCapability[DepsT_contra]]
    conditions: Sequence[Callable[[RunContext[DepsT_contra]], bool]] = ()
    tools: Sequence[Tool[DepsT_contra]] = ()
    """Those of its tools that the spec declares."""


class HookChain:
    """With A then B: wrap A, wrap B, before A, before B, the work, after B, after A."""

    def __init__(self, name: str, capabilities: Sequence[BaseCapability[Any]]) -> None:
        self._wraps = _hooks(f"wrap_{name}", capabilities)
        self._befores = _hooks(f"before_{name}", capabilities)
        self._afters = _hooks(f"after_{name}", capabilities)[::-1]
        self._on_errors = _hooks(f"on_{name}_error", capabilities)[::-1]

    def if_hooked(self) -> "HookChain | None":
        return self if self._wraps or self._befores or self._afters or self._on_errors else None

    async def __call__(self, ctx: RunContext[Any], work: Callable[..., Awaitable[T]], *subject: object) -> T:
        """`subject` is the one thing that the stage works on. The run's stage has none."""
        result: T = await self._wrapped(0, ctx, work, *subject)
        return result

    async def _wrapped(self, depth: int, ctx: RunContext[Any], work: Hook, *subject: object) -> Any:
        if depth < len(self._wraps):
            return await self._wraps[depth](ctx, *subject, partial(self._wrapped, depth + 1, ctx, work))
        for before in self._befores:
            if (changed := await before(ctx, *subject)) is not None and subject:
                subject = (changed,)
        try:
            result = await work(*subject)
        except Exception as error:
            result = await self._recover(ctx, subject, error)
        for after in self._afters:
            result = await after(ctx, *subject, result)
        return result

    async def _recover(self, ctx: RunContext[Any], subject: Sequence[object], error: Exception) -> Any:
        for on_error in self._on_errors:
            try:
                return await on_error(ctx, *subject, error)
            except Exception as raised:
                error = raised
        raise error


class Hooks:
    """A stage that nothing hooks is None, so that the run can go straight to its work."""

    def __init__(self, capabilities: Sequence[BaseCapability[Any]]) -> None:
        self.capabilities = capabilities
        self.run = HookChain("run", capabilities).if_hooked()
        self.node = HookChain("node_run", capabilities).if_hooked()
        self.model_request = HookChain("model_request", capabilities).if_hooked()
        self.tool_validate = HookChain("tool_validate", capabilities).if_hooked()
        self.tool_execute = HookChain("tool_execute", capabilities).if_hooked()
        self.output_validate = HookChain("output_validate", capabilities).if_hooked()
        self.select_model = _hooks("select_model", capabilities)
        self.model_settings = _hooks("model_settings", capabilities)
        self.instructions = _hooks("instructions", capabilities)
        self.tools = _hooks("tools", capabilities)
        self.prepare_tools = _hooks("prepare_tools", capabilities)
        self.on_stream_event = _hooks("on_stream_event", capabilities)


def _hooks(name: str, capabilities: Sequence[BaseCapability[Any]]) -> list[Hook]:
    return [getattr(each, name) for each in capabilities if name in each._overridden()]


NO_HOOKS = Hooks(())
