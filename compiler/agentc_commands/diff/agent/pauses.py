"""The pauses that calling code newly has to handle."""

from collections.abc import Iterator

from agentc_commands.diff.changes import Change, quote
from agentc_commands.diff.versions import Side
from agentc_compiler.diagnostics.source import Span
from agentc_compiler.ir import workflow as ir
from agentc_compiler.ir.agent import Agent, Tool
from agentc_compiler.ir.implementation import Application


def pause_changes(old: Side, new: Side) -> Iterator[Change]:
    """Code that only approves cannot give a result, nor the reverse."""
    if not new.agent.can_pause:
        return
    known = {kind for kind, _, _ in _pauses(old)} if old.agent.can_pause else set()
    for kind, cause, span in _pauses(new):
        if kind not in known:
            known.add(kind)
            what = f" for {kind}" if old.agent.can_pause else ""
            yield Change("break", span, f"A run can now pause{what}, for {cause}. Calling code has to handle that.")
            if not old.agent.can_pause:
                return


def _pauses(side: Side) -> Iterator[tuple[str, str, Span]]:
    """What a run can wait for, with the tool or step that causes it, and its place."""
    for part in _parts(side.agent):
        for kind in _kinds(part, side, {side.agent.module}):
            if isinstance(part, Tool):
                place = side.version.places.of_key(part.span).key("approval" if kind == "approval" else "external")
                yield kind, f"the tool {quote(part.name)}", place.span
            else:
                yield kind, f"the step {quote(part.name)}", part.span


def _parts(agent: Agent) -> list[Tool | ir.Step]:
    if agent.workflow is None:
        return [*agent.all_tools]
    steps = list(agent.workflow.block.walk())
    called = {step.action.name for step in steps if isinstance(step.action, ir.CallTool)}
    return [*steps, *(tool for tool in agent.all_tools if tool.name in called)]


def _kinds(part: Tool | ir.Step, side: Side, seen: set[str]) -> Iterator[str]:
    if isinstance(part, Tool):
        yield from ["approval"] * bool(part.approval)
        yield from ["a result"] * isinstance(part.implementation.target, Application)
        module = part.implementation.callee and part.implementation.callee.module
    else:
        yield from ["a result"] * isinstance(part.action, ir.Ask)
        module = part.action.module if isinstance(part.action, ir.RunAgent) else None
    if module and module not in seen:
        seen.add(module)
        for inner in _parts(side.version.agents[module]):
            yield from _kinds(inner, side, seen)
