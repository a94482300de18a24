"""What generated code uses for MCP servers. Importing this does not need the SDK."""

from agentc_runtime._tools.locations import folder_above
from agentc_runtime._tools.mcp.servers import Command, Remote
from agentc_runtime._tools.mcp.tool import McpTool

__all__ = ["Command", "McpTool", "Remote", "folder_above"]
