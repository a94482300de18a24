"""How a server is reached. Equal values share a connection, so they hold the credentials too."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import TypeAlias
from urllib.parse import urlsplit

from agentc_runtime._extras import install_command
from agentc_runtime._tools.credentials import Credentials


class McpError(Exception):
    """A server cannot be used."""


@dataclass(frozen=True)
class Command:
    """A program that speaks MCP on its standard streams."""

    words: list[str]
    folder: Path
    env: Mapping[str, str] = field(default_factory=dict, repr=False)

    def __str__(self) -> str:
        return f"MCP server '{self.words[0]}'"


@dataclass(frozen=True)
class Remote:
    """A server that speaks streamable HTTP."""

    url: str = field(repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    auth: Credentials | None = field(default=None, repr=False)

    def __str__(self) -> str:
        # The rest of an address may hold a key.
        return f"MCP server at {urlsplit(self.url).netloc.rpartition('@')[2]}"


Server: TypeAlias = Command | Remote


def sign_in_secrets(server: Server) -> list[str]:
    return server.auth.secrets() if isinstance(server, Remote) and server.auth else []


def require_sdk() -> None:
    try:
        import_module("agentc_runtime._tools.mcp.connection")
    except ImportError:
        raise McpError(f"MCP needs its SDK, version 2.4 or later: {install_command('mcp')}") from None
