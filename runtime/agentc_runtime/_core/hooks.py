"""Calling the hooks that a run's capabilities define, in their order."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, Generic, TypeVar

from agentc_runtime._core.capability import Capability
from agentc_runtime._core.checks import DepsT_contra
from agentc_runtime._core.context import RunContext
from agentc_runtime._core.tools import Tool

T = TypeVar("T")
Hook = Callable[..., Awaitable[Any]]


@dataclass(frozen=True)
class Mount(Generic[DepsT_contra]):
    """A capability of an agent. It takes part while all its conditions hold."""

    make: Callable[[], Capability[DepsT_contra]]
    conditions: Sequence[Callable[[RunContext[DepsT_contra]], bool]] = ()
    tools: Sequence[Tool[DepsT_contra]] = ()
    """Those of its tools that the spec declares."""


class Stage:
    """With A then B: wrap A, wrap B, before A, before B, the work, after B, after A."""

    def __init__(self, name: str, capabilities: Sequence[Capability[Any]]) -> None:
        self._wraps = _hooks(f"wrap_{name}", capabilities)
        self._befores = _hooks(f"before_{name}", capabilities)
        self._afters = _hooks(f"after_{name}", capabilities)[::-1]
        self._on_errors = _hooks(f"on_{name}_error", capabilities)[::-1]

    def if_hooked(self) -> "Stage | None":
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

    def __init__(self, capabilities: Sequence[Capability[Any]]) -> None:
        self.capabilities = capabilities
        self.run = Stage("run", capabilities).if_hooked()
        self.node = Stage("node_run", capabilities).if_hooked()
        self.model_request = Stage("model_request", capabilities).if_hooked()
        self.tool_validate = Stage("tool_validate", capabilities).if_hooked()
        self.tool_execute = Stage("tool_execute", capabilities).if_hooked()
        self.output_validate = Stage("output_validate", capabilities).if_hooked()
        self.select_model = _hooks("select_model", capabilities)
        self.model_settings = _hooks("model_settings", capabilities)
        self.instructions = _hooks("instructions", capabilities)
        self.tools = _hooks("tools", capabilities)
        self.prepare_tools = _hooks("prepare_tools", capabilities)
        self.on_stream_event = _hooks("on_stream_event", capabilities)


def _hooks(name: str, capabilities: Sequence[Any]) -> list[Hook]:
    return [getattr(each, name) for each in capabilities if name in _overridden(each.__class__)]


@cache
def _overridden(class_: type) -> frozenset[str]:
    hooks = {name: hook for name, hook in vars(Capability).items() if not name.startswith("_")}
    return frozenset(name for name, hook in hooks.items() if getattr(class_, name) is not hook)


NO_HOOKS = Hooks(())
