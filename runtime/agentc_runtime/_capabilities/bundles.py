"""Bundles: instructions, tools, models and further capabilities that apply together."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Generic, TypeAlias

from agentc_runtime._agent.definition.checks import DepsT_contra
from agentc_runtime._agent.definition.context import RunContext, Template, render
from agentc_runtime._agent.definition.hooks import Mount
from agentc_runtime._agent.definition.tools import Tool
from agentc_runtime._agent.loop.capability import Capability
from agentc_runtime._api.models import ModelEntry, applicable
from agentc_runtime._capabilities.loading import Loadable, Loader, is_loaded
from agentc_runtime._capabilities.tool_search import ToolSearch
from agentc_runtime._messages.model import ModelChoice, ModelSettings

Condition: TypeAlias = Callable[[RunContext[DepsT_contra]], bool]


@dataclass(frozen=True, kw_only=True)
class Bundle(Generic[DepsT_contra]):
    id: str = ""
    description: Template[DepsT_contra] = ""
    instructions: Sequence[Template[DepsT_contra]] = ()
    tools: Sequence[Tool[DepsT_contra]] = ()
    models: Sequence[ModelEntry[DepsT_contra]] = ()
    model_settings: ModelSettings = field(default_factory=ModelSettings)
    capabilities: "Sequence[Entry[DepsT_contra]]" = ()
    when: Condition[DepsT_contra] | None = None
    defer_loading: bool = False


Entry: TypeAlias = Bundle[DepsT_contra] | Callable[[], Capability[DepsT_contra]]


class _Contents(Capability[DepsT_contra]):
    def __init__(self, bundle: Bundle[DepsT_contra], tools: Sequence[Tool[DepsT_contra]]) -> None:
        self._bundle = bundle
        self._tools = tools

    async def select_model(self, ctx: RunContext[DepsT_contra]) -> Sequence[ModelChoice]:
        return applicable(self._bundle.models, ctx)

    async def model_settings(self, ctx: RunContext[DepsT_contra]) -> ModelSettings:
        return self._bundle.model_settings

    async def instructions(self, ctx: RunContext[DepsT_contra]) -> str:
        return render(self._bundle.instructions, ctx, "instructions")

    async def tools(self, ctx: RunContext[DepsT_contra]) -> Sequence[Tool[DepsT_contra]]:
        return self._tools


def mounted(entries: Sequence[Entry[DepsT_contra]]) -> list[Mount[DepsT_contra]]:
    """In the spec's order, each bundle before what it holds."""
    loadables: list[Loadable[DepsT_contra]] = []
    mounts = list(_flattened(entries, (), loadables, None))
    if any(mount.make is ToolSearch for mount in mounts):  # One, and last, to search what the others have left.
        mounts = [*(mount for mount in mounts if mount.make is not ToolSearch), Mount(ToolSearch)]
    return [*mounts, Mount(partial(Loader, loadables))] if loadables else mounts


def _flattened(
    entries: Sequence[Entry[DepsT_contra]],
    outer: tuple[Condition[DepsT_contra], ...],
    loadables: list[Loadable[DepsT_contra]],
    within: Loadable[DepsT_contra] | None,
) -> Iterator[Mount[DepsT_contra]]:
    for entry in entries:
        if not isinstance(entry, Bundle):
            yield Mount(entry, outer)
            continue
        conditions, loadable, tools = (*outer, entry.when) if entry.when else outer, within, entry.tools
        if entry.defer_loading:
            loadables.append(loadable := Loadable(entry.id, entry.description, conditions, []))
            conditions = (*conditions, partial(is_loaded, entry.id))
        if loadable:  # Revealed by loading, so that a provider which can bring tools in late keeps its cache.
            loadable.tools.extend(tool.name for tool in tools if not tool.defer_loading)
            tools = [replace(tool, defer_loading=True) for tool in tools]
        yield Mount(partial(_Contents, entry, tools), conditions, tools)
        yield from _flattened(entry.capabilities, conditions, loadables, loadable)
