"""The runner of a tool that is a `McpCall`, and the function that gives its server."""

from agentc_compiler.emit.http import RequestWriter
from agentc_compiler.emit.writer import ModuleWriter, call
from agentc_compiler.ir.agent import Module, Shape
from agentc_compiler.ir.mcp import Command, McpCall, Server
from agentc_compiler.ir.types import Named
from agentc_compiler.literals import literal
from agentc_compiler.names import legal_name


def mcp_runner(module: ModuleWriter, remote: McpCall) -> str:
    if remote.server not in module.servers:
        module.servers[remote.server] = _server_function(module, remote.server)
    function = module.servers[remote.server]
    return call(_runtime(module, "McpTool"), function, literal(remote.name), locked=literal(remote.fingerprint))


def emit_probe(source: Module, server: Server) -> str:
    """A module that stands alone, whose `PROBE` is the codec of the deps and the function that gives the server."""
    module = ModuleWriter(source)
    models = module.models()
    parts = module.codec("deps", Shape(Named("Deps"))), _server_function(module, server)
    module.blocks.append(f"PROBE = {', '.join(parts)}")
    return module.finish("How to reach one MCP server.", models).text


def _server_function(module: ModuleWriter, server: Server) -> str:
    writer = RequestWriter(module, legal_name(f"{server.toolset}_server", "mcp"))
    if isinstance(server, Command):
        kind = _runtime(module, "Command")
        folder = call(_runtime(module, "folder_above"), "__file__", literal(server.levels_up))
        source = call(kind, literal(list(server.words)), folder, env=writer.pairs(server.env) if server.env else None)
    else:
        kind = _runtime(module, "Remote")
        headers = writer.pairs(server.headers) if server.headers else None
        source = call(kind, f"{writer.address(server.address)}.url()", headers=headers)
    return writer.finish(source, kind)


def _runtime(module: ModuleWriter, name: str) -> str:
    return f"{module.namespace.use('agentc_runtime.compiled', 'mcp', '_mcp')}.{name}"
