"""The tools of one step, and how each is shown to a model."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from agentc_runtime._agent.definition.context import RunContext
from agentc_runtime._agent.definition.tools import Tool
from agentc_runtime._agent.loop.run import Run
from agentc_runtime._messages.errors import ToolError
from agentc_runtime._messages.history import revealed_in
from agentc_runtime._messages.model import Model, ToolDefinition, Visibility
from agentc_runtime._messages.parts import ModelMessage


async def gather_tools(run: Run[Any, Any]) -> tuple[Mapping[str, Tool[Any]], Sequence[ToolDefinition]]:
    """The tools by name, and the definitions of those that this step has."""
    config, ctx = run.config, RunContext(run)
    if config.has_fixed_tools:  # As when a run resumes whose agent has lost its capabilities.
        return config.tools, config.function_definitions
    tools = {tool.name: tool for tool in config.own_tools}
    for hook in run.hooks.tools:
        for tool in await hook(ctx):
            if not isinstance(tool, Tool):
                raise ToolError(f"The hook 'tools' gave a {type(tool).__name__}. Wrap a function in function_tool().")
            if tools.setdefault(tool.name, tool) is not tool or tool.name in config.output.tools:
                raise ToolError(f"Two tools are called '{tool.name}'. Give the capability's another name.")
            if tool.approval and tool.name not in config.tools:
                raise ToolError(f"Tool '{tool.name}' needs approval, so the spec has to declare it.")
    definitions = [definition for tool in tools.values() if (definition := await tool.offered(ctx))]
    if run.state.uncertain_calls:
        guards = config.guards
        definitions = [each for each in definitions if each.name not in guards or guards[each.name].is_offered(ctx)]
    for hook in run.hooks.prepare_tools:
        definitions = list(await hook(ctx, definitions))
    if invented := [definition.name for definition in definitions if definition.name not in tools]:
        raise ToolError(f"prepare_tools cannot add or rename a tool, but gave '{invented[0]}'. Use the hook 'tools'.")
    return tools, definitions


def with_visibility(
    definitions: Iterable[ToolDefinition], model: Model, run: Run[Any, Any], sent: Sequence[ModelMessage]
) -> list[ToolDefinition]:
    introduced = revealed_in(sent) if run.revealed and model.hides_tools else set()

    def visibility(name: str) -> Visibility:
        if name not in run.revealed:
            return "deferred" if model.hides_tools == "deferred" else "withheld"
        # What revealed it may have been summarised away.
        return model.hides_tools if model.hides_tools and name in introduced else "visible"

    states = ((each, visibility(each.name) if each.defer_loading else "visible") for each in definitions)
    return [each if each.visibility == state else replace(each, visibility=state) for each, state in states]


def callable_tools(definitions: Iterable[ToolDefinition], run: Run[Any, Any]) -> dict[str, ToolDefinition]:
    return {each.name: each for each in definitions if not each.defer_loading or each.name in run.revealed}


async def restore_offer(run: Run[Any, Any], names: Sequence[str]) -> None:
    """After a pause, the calls are judged by what was on offer when the model made them."""
    tools, definitions = await gather_tools(run)
    run.tools = {**run.config.tools, **tools}
    current = {definition.name: definition for definition in definitions}
    run.offered = {name: current.get(name) or run.tools[name].definition for name in names if name in run.tools}
