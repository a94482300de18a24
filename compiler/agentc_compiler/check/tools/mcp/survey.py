"""The servers that an agent uses, found without the lock file."""

from collections.abc import Iterator
from dataclasses import dataclass

from agentc_compiler.check.checked import CheckedAgent, CheckedShared
from agentc_compiler.check.scopes import Scopes
from agentc_compiler.check.surroundings import Surroundings
from agentc_compiler.check.tools.mcp.server import check_server
from agentc_compiler.diagnostics import Report
from agentc_compiler.ir.mcp import Server
from agentc_compiler.load.capability_spec import inline_bundles
from agentc_compiler.load.lock import Use, settings_digest
from agentc_compiler.load.mcp_spec import McpSpec
from agentc_compiler.load.module_spec import ModuleSpec
from agentc_compiler.nodes import Scalar


@dataclass(frozen=True)
class Wanted:
    use: Use
    settings: str
    server: Server
    agent: CheckedAgent
    """Whose deps fill in the settings. For a shared file's toolset, it is an agent that imports the file."""


def _mcp_toolsets(spec: ModuleSpec) -> list[tuple[Scalar, McpSpec]]:
    groups = [spec.toolsets, *(bundle.toolsets for bundle in inline_bundles(spec.capabilities))]
    return [(key, toolset.mcp) for group in groups for key, toolset in group or () if toolset and toolset.mcp]


def servers_of(agent: CheckedAgent, surroundings: Surroundings, report: Report) -> Iterator[Wanted]:
    """The agent has to be free of errors, since it is its check that applies the policy on commands."""
    modules: list[CheckedShared | CheckedAgent] = [shared for shared, _ in agent.declarations.imports.files]
    for module in [*modules, agent]:
        input_ = agent.input if module is agent else None
        scopes = Scopes(module.declarations, input_, surroundings, report)
        for key, spec in _mcp_toolsets(module.spec):
            if server := check_server(key, spec, scopes):
                yield Wanted(Use.of(key), settings_digest(spec), server, agent)
