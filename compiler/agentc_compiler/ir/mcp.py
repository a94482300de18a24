"""A call of an MCP server's tool."""

from dataclasses import dataclass


@dataclass(frozen=True)
class McpCall:
    pass
