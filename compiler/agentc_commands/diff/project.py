"""Changes to a whole project."""

from collections.abc import Iterator
from dataclasses import replace

from agentc_commands.diff.agent.compare import agent_changes, all_permissions
from agentc_commands.diff.changes import Change, quote
from agentc_commands.diff.types.exports import export_changes
from agentc_commands.diff.versions import Side, Version
from agentc_compiler.diagnostics.source import SourceFile, Span
from agentc_compiler.ir.agent import Agent, Module
from agentc_compiler.ir.python import Function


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
        if owner := new.owners.get(module):  # Its permissions come with those of the others that the workflow runs.
            told = (change for change in found if change.group != "permission" and owner.module in old.agents)
            words = f"In the agent {quote(agent.name)}: "
            changes += (replace(change, agent=owner.name, message=words + change.message) for change in told)
        else:
            changes += (
                replace(change, agent=agent.name) for change in (*found, *_through_others(agent, old, new, own))
            )
    for module, agent in sorted(old.agents.items()):
        if module in new.agents:
            continue
        if (owner := old.owners.get(module)) is None:
            changes.append(Change("break", agent.span, "The agent was removed or renamed.", agent=agent.name))
        elif now := new.agents.get(owner.module):
            span = new.places.top(now).key("agents").span
            changes.append(Change("model", span, f"The agent {quote(agent.name)} is gone.", agent=now.name))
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
        yield from agent_changes(Side(old, before), Side(new, agent), has_callers=agent.module not in new.owners)
        if agent.module not in new.owners:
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
    """At any remove, each with the agent's own tool or step that leads there."""
    found: dict[str, Span] = {}
    pending = agent.callees
    for callee, span in pending:  # It grows.
        if callee.module not in found and callee.module != agent.module:
            found[callee.module] = span
            pending += [(further, span) for further, _ in version.agents[callee.module].callees]
    return found


def _has_python_side(shared: Module) -> bool:
    """Whether code has a reason to import it."""
    has_types = any(definition.spec_name for definition in shared.types.values())
    return has_types or any(isinstance(tool.implementation.target, Function) for tool in shared.tools)
