"""The servers that an agent uses, found without the lock file."""

from collections.abc import Iterator
from dataclasses import dataclass

from agentc_compiler.check.checked import CheckedAgent, CheckedShared
from agentc_compiler.check.project_context import ProjectContext
from agentc_compiler.diagnostics import Report
from agentc_compiler.project.lock import Use
from agentc_compiler.tool_kinds.mcp.check.server import check_server
from agentc_compiler.tool_kinds.mcp.implementation import Server
from agentc_compiler.tool_kinds.mcp.keys import settings_digest


@dataclass(frozen=True)
class ServerToLock:
    use: Use
    settings: str
    server: Server
    agent: CheckedAgent
    """Whose deps fill in the settings. For a shared file's toolset, it is an agent that imports the file."""


def servers_of(agent: CheckedAgent, project_context: ProjectContext, report: Report) -> Iterator[ServerToLock]:
    """The agent has to be free of errors, since it is its check that applies the policy on commands."""
    modules: list[CheckedShared | CheckedAgent] = [shared for shared, _ in agent.declarations.imports.files]
    for module in [*modules, agent]:
        input_ = agent.input if module is agent else None
        scopes = project_context.scopes(module.declarations, input_, report)
        for key, toolset in module.spec.all_toolsets:
            if toolset and toolset.mcp and (server := check_server(key, toolset.mcp, scopes)):
                yield ServerToLock(Use.of(key), settings_digest(toolset.mcp), server, agent)
