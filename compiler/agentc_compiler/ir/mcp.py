"""A call of an MCP server's tool."""

from dataclasses import dataclass, field
from typing import TypeAlias

from agentc_compiler.ir.http import Address, Pairs
from agentc_compiler.ir.templates import Compiled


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

    @property
    def templates(self) -> list[Compiled]:
        return [*filter(None, (self.address.base, self.address.rest)), *(template for _, template in self.headers)]


Server: TypeAlias = Command | Remote


@dataclass(frozen=True)
class McpCall:
    server: Server
    name: str
    """The server's own for the tool."""
    fingerprint: str

    @property
    def host_deps(self) -> frozenset[str]:
        """The deps that choose the host, or go into the command's environment."""
        if isinstance(self.server, Remote):
            return self.server.address.host_deps
        return frozenset(name for template in self.server.templates for name in template.deps_read)
