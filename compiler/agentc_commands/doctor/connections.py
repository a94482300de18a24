"""MCP servers and databases, which are asked as `agentc lock` asks them."""

from collections.abc import Iterator, Mapping, Sequence

from pydantic import JsonValue

from agentc_commands.doctor.findings import Finding
from agentc_compiler.build.databases import drift, find_databases
from agentc_compiler.build.probes import ProbeError
from agentc_compiler.build.servers import ask_server, find_servers
from agentc_compiler.diagnostics import Report
from agentc_compiler.ir.agent import Agent
from agentc_compiler.project.files import Files
from agentc_compiler.project.layout import Project
from agentc_compiler.project.lock import read_lock
from agentc_runtime.for_commands import DatabaseError, McpError, fingerprint, read_live_schema, require_sdk

_LOCK_AGAIN = "Run 'agentc lock', and review the change."


def check_connections(project: Project, agents: Sequence[Agent], given: Mapping[str, JsonValue]) -> Iterator[Finding]:
    files = {agent.span.file.path for agent in agents}
    files |= {tool.span.file.path for agent in agents for tool in agent.all_tools}
    modules = {agent.module for agent in agents}
    for database in find_databases(project, Report()):
        if database.file not in files and database.source.module not in modules:
            continue
        subject = f"database {database.database.name} in {database.file}"
        try:
            ddl = read_live_schema(database.locate(project, given))
        except ProbeError as error:
            yield Finding("unchecked", subject, str(error))
        except DatabaseError as error:
            yield Finding("wrong", subject, str(error))
        else:
            if changes := list(drift(database.schema, ddl)) if database.schema else []:
                yield Finding("wrong", subject, f"it differs from its schema: {'; '.join(changes)}. {_LOCK_AGAIN}")
            else:
                yield Finding("ok", subject, "it can be read, and matches its schema.")
    for server in find_servers(project, Report()):
        if server.use.file not in files:
            continue
        subject = f"toolset {server.use.toolset} in {server.use.file}"
        try:
            require_sdk()
            tools = ask_server(server, project, given)
        except McpError as error:
            yield Finding("unchecked" if isinstance(error.__context__, ProbeError) else "wrong", subject, str(error))
            continue
        locked = read_lock(Files(project.tree))[server.use].record.tools
        if changed := [n for n in locked if n not in tools or fingerprint(tools[n]) != fingerprint(locked[n])]:
            yield Finding("wrong", subject, f"its tool '{changed[0]}' has changed or is gone. {_LOCK_AGAIN}")
        else:
            yield Finding("ok", subject, "its server lists the tools that were locked.")
