"""The servers that an agent uses, found without the lock file."""

from collections.abc import Iterator
from dataclasses import dataclass

from agentc_compiler.check.checked import CheckedAgent, CheckedShared
from agentc_compiler.check.scopes import Scopes
from agentc_compiler.check.surroundings import Surroundings
from agentc_compiler.check.tools.mcp.server import check_server
from agentc_compiler.diagnostics import Report
from agentc_compiler.ir.mcp import Server
from agentc_compiler.load.lock import Use, settings_digest


@dataclass(frozen=True)
class Wanted:
    use: Use
    settings: str
    server: Server
    agent: CheckedAgent
    """Whose deps fill in the settings. For a shared file's toolset, it is an agent that imports the file."""


def servers_of(agent: CheckedAgent, surroundings: Surroundings, report: Report) -> Iterator[Wanted]:
    """The agent has to be free of errors, since it is its check that applies the policy on commands."""
    modules: list[CheckedShared | CheckedAgent] = [shared for shared, _ in agent.declarations.imports.files]
    for module in [*modules, agent]:
        input_ = agent.input if module is agent else None
        scopes = Scopes(module.declarations, input_, surroundings, report)
        for key, toolset in module.spec.all_toolsets:
            if toolset and toolset.mcp and (server := check_server(key, toolset.mcp, scopes)):
                yield Wanted(Use.of(key), settings_digest(toolset.mcp), server, agent)
