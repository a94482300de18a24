"""Changes to a whole project."""

from collections.abc import Iterator
from dataclasses import replace

from agentc_compiler.diff.agents import agent_changes, all_permissions
from agentc_compiler.diff.changes import Change, quote
from agentc_compiler.diff.exports import export_changes
from agentc_compiler.diff.versions import Side, Version
from agentc_compiler.ir.agent import Agent, Function, Module
from agentc_compiler.ir.sub_agent import SubAgent
from agentc_compiler.source import SourceFile, Span


def project_changes(old: Version, new: Version) -> list[Change]:
    broken = old.compilation.broken
    changes = []
    for path, errors in old.compilation.errors.items():
        words = f"{quote(path)} did not build at the revision, so it is not compared: {quote(errors[0].message)}."
        changes.append(Change("note", SourceFile(path).span(), words))
    own = {
        module: list(_own_changes(agent, old, new))
        for module, agent in sorted(new.agents.items())
        if module in old.agents or not (module in broken.values() or agent.span.file.path in broken)
    }
    for module, found in own.items():
        agent = new.agents[module]
        changes += (replace(change, agent=agent.name) for change in (*found, *_through_others(agent, old, new, own)))
    for module, agent in sorted(old.agents.items()):
        if module not in new.agents:
            changes.append(Change("break", agent.span, "The agent was removed or renamed.", agent=agent.name))
    for module, shared in sorted(old.shared.items()):
        if module in new.shared:
            changes += export_changes(shared, new.shared[module], old, new)
        elif _has_python_side(shared):
            changes.append(
                Change("break", shared.span, f"The shared module {quote(module)} can no longer be imported.")
            )
    if old.agents and new.agents and old.project.package != new.project.package:
        words = f"Agents are now imported from {quote(new.project.package)}, not from {quote(old.project.package)}."
        name = "agentc.toml" if (new.project.root / "agentc.toml").is_file() else "pyproject.toml"
        changes.append(Change("break", SourceFile(name).span(), words))
    return list(dict.fromkeys(changes))


def _own_changes(agent: Agent, old: Version, new: Version) -> Iterator[Change]:
    if before := old.agents.get(agent.module):
        yield from agent_changes(Side(old, before), Side(new, agent))
        yield from export_changes(before, agent, old, new)
    else:
        yield Change("model", agent.span, "The agent is new.")
        yield from all_permissions(Side(new, agent))


def _through_others(agent: Agent, old: Version, new: Version, own: dict[str, list[Change]]) -> Iterator[Change]:
    """An agent may do whatever those that it calls may do."""
    known = _callees(old.agents[agent.module], old) if agent.module in old.agents else {}
    for module, span in _callees(agent, new).items():
        callee = new.agents[module]
        for change in own.get(module, []) if module in known else all_permissions(Side(new, callee)):
            if change.group == "permission":
                yield Change("permission", span, f"Through the agent {quote(callee.name)}: {change.message}")
            elif change.group == "note":
                words = f"Stored runs that paused inside the agent {quote(callee.name)} may not be resumable."
                yield Change("note", span, words)


def _callees(agent: Agent, version: Version) -> dict[str, Span]:
    """At any remove, each with the agent's own tool that leads there."""
    found: dict[str, Span] = {}
    pending = [(tool.implementation, tool.span) for tool in agent.all_tools]
    for implementation, span in pending:  # It grows.
        if isinstance(implementation, SubAgent) and implementation.module not in found:
            found[implementation.module] = span
            pending += [(tool.implementation, span) for tool in version.agents[implementation.module].all_tools]
    return found


def _has_python_side(shared: Module) -> bool:
    """Whether code has a reason to import it."""
    has_types = any(definition.spec_name for definition in shared.types.values())
    return has_types or any(isinstance(tool.implementation, Function) for tool in shared.tools)
