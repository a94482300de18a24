"""A call of an MCP server's tool, and the function that gives its server."""

import shlex
from dataclasses import dataclass, field
from typing import TypeAlias

from agentc_compiler.emit.backend import Backend
from agentc_compiler.emit.writer import ModuleWriter, call
from agentc_compiler.ir.address import Address, Pairs
from agentc_compiler.ir.agent import Tool
from agentc_compiler.ir.auth import Auth
from agentc_compiler.ir.implementation import Needs, Quote, Resource, Target, sources, used
from agentc_compiler.ir.templates import Compiled
from agentc_compiler.python.literals import literal
from agentc_compiler.python.names import legal_name
from agentc_compiler.tool_kinds.http.implementation import RequestWriter


@dataclass(frozen=True)
class Command:
    toolset: str
    words: tuple[str, ...]
    env: Pairs
    levels_up: int = field(compare=False)
    """From a generated module's folder to the project's, where the command is run."""

    @property
    def templates(self) -> list[Compiled]:
        return [template for _, template in self.env]


@dataclass(frozen=True)
class Remote:
    toolset: str
    address: Address
    headers: Pairs
    auth: Auth | None

    @property
    def templates(self) -> list[Compiled]:
        address, auth = filter(None, (self.address.base, self.address.rest)), self.auth.templates if self.auth else []
        return [*address, *(template for _, template in self.headers), *auth]


Server: TypeAlias = Command | Remote


@dataclass(frozen=True)
class McpCall(Backend):
    server: Server
    name: str
    """The server's own for the tool."""
    fingerprint: str

    @property
    def target(self) -> Target:
        if isinstance(self.server, Remote):
            return self.server.address
        read = frozenset(name for template in self.server.templates for name in template.deps_read)
        return Resource("run", "command", shlex.join(self.server.words), read)

    @property
    def sign_in(self) -> Auth | None:
        return self.server.auth if isinstance(self.server, Remote) else None

    @property
    def identity(self) -> object:
        server = self.server
        if isinstance(server, Command):
            written = used({"toolset": server.toolset, "words": server.words, "env": sources(server.env)})
        else:
            address, headers = server.address.source, sources(server.headers)
            written = used({"toolset": server.toolset, "address": address, "headers": headers})
            written |= used({"auth": server.auth and server.auth.identity})
        return used({"server": written, "name": self.name, "fingerprint": self.fingerprint})

    @property
    def settings(self) -> dict[str, object]:
        return {"server": self.server, "name": self.name, "fingerprint": self.fingerprint}

    @property
    def needs(self) -> Needs:
        return Needs(("mcp",), command=self.server.words if isinstance(self.server, Command) else ())

    @property
    def label(self) -> str:
        return f"MCP, {self.server.toolset}"

    def action(self, quote: Quote) -> str:
        where = shlex.join(self.server.words) if isinstance(self.server, Command) else self.server.address.source
        return f"calls {quote(self.name)} on the MCP server {quote(where)}"

    def runner(self, module: ModuleWriter, tool: Tool, args_codec: str) -> str:
        if self.server not in module.shared_functions:
            module.shared_functions[self.server] = server_function(module, self.server)
        function = module.shared_functions[self.server]
        return call(_runtime(module, "McpTool"), function, literal(self.name), locked=literal(self.fingerprint))


def server_function(module: ModuleWriter, server: Server) -> str:
    writer = RequestWriter(module, legal_name(f"{server.toolset}_server", "mcp"))
    if isinstance(server, Command):
        kind = _runtime(module, "Command")
        folder = call(_runtime(module, "folder_above"), "__file__", literal(server.levels_up))
        source = call(kind, literal(list(server.words)), folder, env=writer.pairs(server.env) if server.env else None)
    else:
        kind = _runtime(module, "Remote")
        headers = writer.pairs(server.headers) if server.headers else None
        source = call(kind, f"{writer.address(server.address)}.url()", headers=headers, auth=writer.auth(server.auth))
    return writer.finish(source, kind)


def _runtime(module: ModuleWriter, name: str) -> str:
    return f"{module.namespace.use('agentc_runtime.compiled', 'mcp', '_mcp')}.{name}"
