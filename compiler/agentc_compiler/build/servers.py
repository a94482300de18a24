"""Finds a project's MCP servers and asks them for their tools. No build does this, only `agentc lock`."""

import asyncio
from collections.abc import Mapping

from pydantic import JsonValue

from agentc_compiler.build.compilation import load_specs
from agentc_compiler.build.probes import ProbeError, probe, with_needed_deps
from agentc_compiler.check.agents import Agents
from agentc_compiler.diagnostics import Report
from agentc_compiler.project.files import Files
from agentc_compiler.project.layout import Project
from agentc_compiler.project.lock import Tools, Use
from agentc_compiler.tool_kinds.mcp.check.survey import ServerToLock, servers_of
from agentc_compiler.tool_kinds.mcp.implementation import server_function
from agentc_runtime.for_compiler import McpError, list_tools


def find_servers(project: Project, report: Report) -> list[ServerToLock]:
    """A spec with a mistake gives none, since the mistake may be a breach of the policy."""
    files = Files(project.tree)
    specs, reports = load_specs(project.spec_paths(), files)
    agents = Agents(specs, reports, project, files, lambda *_: None, locking=True)
    found: dict[Use, ServerToLock] = {}
    for path, own in reports.items():
        if agent := agents.check(path):
            users = (agent, *agent.local_agents)
            for wanted in (each for user in users for each in servers_of(user, agents.project_context, report)):
                found.setdefault(wanted.use, wanted)
        elif path not in specs or specs[path].has("toolsets", "imports", "agents"):
            report.include(own)
    return list(found.values())


def ask_server(wanted: ServerToLock, project: Project, given: Mapping[str, JsonValue]) -> Tools:
    """Raises `McpError`."""
    agent = wanted.agent
    source = with_needed_deps(agent.module, agent.spec.span(), agent.declarations.table, wanted.server.templates)
    try:
        server, deps = probe(source, lambda module: server_function(module, wanted.server), project, given)
    except ProbeError as error:
        raise McpError(str(error)) from None
    return asyncio.run(list_tools(server, deps))
