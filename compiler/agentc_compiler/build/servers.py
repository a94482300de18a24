"""Finds a project's MCP servers and asks them for their tools. No build does this, only `agentc lock`."""

import asyncio
import json
import sys
from collections.abc import Mapping
from dataclasses import replace
from types import ModuleType, SimpleNamespace

from pydantic import JsonValue

from agentc_compiler.build.compilation import load_specs
from agentc_compiler.check.agents import Agents
from agentc_compiler.check.tools.mcp.survey import Wanted, servers_of
from agentc_compiler.diagnostics import Report
from agentc_compiler.emit.mcp import emit_probe
from agentc_compiler.ir.agent import Module
from agentc_compiler.ir.types import Named, ObjectDefinition, reachable
from agentc_compiler.load.files import Files
from agentc_compiler.load.lock import Tools, Use
from agentc_compiler.load.project import Project
from agentc_runtime._core.codec import InvalidValue
from agentc_runtime._tools.mcp.servers import McpError
from agentc_runtime._tools.mcp.survey import list_tools


def find_servers(project: Project, report: Report) -> list[Wanted]:
    """A spec with a mistake gives none, since the mistake may be a breach of the policy."""
    files = Files(project.root)
    specs, reports = load_specs(project.spec_paths(), files)
    agents = Agents(specs, reports, project, files, lambda *_: None, locking=True)
    found: dict[Use, Wanted] = {}
    for path, own in reports.items():
        if agent := agents.check(path):
            for wanted in servers_of(agent, agents.surroundings, report):
                found.setdefault(wanted.use, wanted)
        elif path not in specs or specs[path].has("toolsets", "imports"):
            report.include(own)
    return list(found.values())


def ask_server(wanted: Wanted, project: Project, given: Mapping[str, JsonValue]) -> Tools:
    """Runs the same code for the server's settings as an agent would. Raises `McpError`."""
    source = _with_needed_deps(wanted)
    names = {field.name for field in source.deps_definition.fields}
    probe = ModuleType("_agentc_probe")
    probe.__file__ = str(project.root / project.generated / source.module / "__init__.py")
    sys.modules[probe.__name__] = probe  # Where pydantic looks up the names in annotations.
    try:
        exec(compile(emit_probe(source, wanted.server), probe.__name__, "exec"), vars(probe))
        codec, server_for = probe.PROBE
        deps = codec.parse(json.dumps({name: value for name, value in given.items() if name in names}))
        server = server_for(SimpleNamespace(deps=deps))
    except InvalidValue as error:
        raise McpError(f"Its settings need deps, which --deps can give: {error}") from None
    except Exception as error:
        raise McpError(f"Its settings cannot be filled in: {error}") from None
    finally:
        del sys.modules[probe.__name__]
    return asyncio.run(list_tools(server, deps))


def _with_needed_deps(wanted: Wanted) -> Module:
    table = wanted.agent.declarations.table
    deps = table["Deps"]
    assert isinstance(deps, ObjectDefinition)
    read = {name for template in wanted.server.templates for name in template.deps_read}
    fields = tuple(field for field in deps.fields if field.is_among(read))
    table = {**table, "Deps": replace(deps, fields=fields)}
    used = reachable([Named("Deps")], table)
    types = {name: definition for name, definition in table.items() if Named(name) in used}
    return Module(
        wanted.agent.module, wanted.agent.spec.span(), imports=(), types=types, classes=(), tools=(), capabilities=()
    )
