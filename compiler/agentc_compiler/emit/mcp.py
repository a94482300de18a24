"""The runner of a tool that is a `McpCall`."""

from agentc_compiler.emit.writer import ModuleWriter
from agentc_compiler.ir.agent import Tool
from agentc_compiler.ir.mcp import McpCall


def mcp_runner(module: ModuleWriter, tool: Tool, remote: McpCall) -> str:
    raise NotImplementedError
