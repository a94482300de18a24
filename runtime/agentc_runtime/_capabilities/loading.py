"""`load_capability`: bundles of which the model sees only a description until it asks for them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic

from agentc_runtime._agent.definition.checks import DepsT_contra
from agentc_runtime._agent.definition.context import RunContext, Template, render
from agentc_runtime._agent.definition.drift import is_met
from agentc_runtime._agent.definition.tools import Tool
from agentc_runtime._agent.loop.capability import Capability
from agentc_runtime._capabilities.function_tools import function_tool
from agentc_runtime._messages.errors import ModelRetry


@dataclass(frozen=True)
class Loadable(Generic[DepsT_contra]):
    id: str
    description: Template[DepsT_contra]
    conditions: Sequence[Callable[[RunContext[DepsT_contra]], bool]]
    tools: list[str]


def is_loaded(bundle_id: str, ctx: RunContext[object]) -> bool:
    return _mark(bundle_id) in ctx.revealed


def _mark(bundle_id: str) -> str:
    """Revealed like a tool, so that the history holds it. No tool can have this name."""
    return f"capability:{bundle_id}"


class Loader(Capability[DepsT_contra]):
    def __init__(self, loadables: Sequence[Loadable[DepsT_contra]]) -> None:
        self._loadables = loadables
        self._offered: dict[str, Loadable[DepsT_contra]] = {}

    async def tools(self, ctx: RunContext[DepsT_contra]) -> Sequence[Tool[DepsT_contra]]:
        # Loaded ones stay listed, so that the start of the prompt stays the same.
        self._offered = {
            each.id: each for each in self._loadables if all(is_met(when, ctx) for when in each.conditions)
        }
        lines = [f"- {each.id}: {render([each.description], ctx, 'description')}" for each in self._offered.values()]
        description = "\n".join(["Get the instructions and tools of one of these capabilities:", *lines])
        return [function_tool(self.load_capability, description=description)] if lines else []

    async def load_capability(self, ctx: RunContext[Any], id: str) -> str:
        if id not in self._offered:
            raise ModelRetry(f"There is no capability '{id}'. The ids are: {', '.join(self._offered)}.")
        ctx.reveal(_mark(id), *self._offered[id].tools)
        return f"'{id}' is loaded. Its instructions and tools apply from now on."
