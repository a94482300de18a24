"""What generated code and `agentc lock` use for MCP servers. Importing this does not need the SDK."""

from agentc_runtime._tools.mcp.schemas import fingerprint
from agentc_runtime._tools.mcp.servers import Command, McpError, Remote, folder_above, require_sdk
from agentc_runtime._tools.mcp.survey import list_tools
from agentc_runtime._tools.mcp.tool import McpTool

__all__ = ["Command", "McpError", "McpTool", "Remote", "fingerprint", "folder_above", "list_tools", "require_sdk"]
