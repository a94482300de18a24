"""Every kind of tool and toolset. A new one goes first, since hints and editors list them from the last."""

from agentc_compiler.spec.kind import kinds_in
from agentc_compiler.tool_kinds.agent.keys import AgentKeys
from agentc_compiler.tool_kinds.command.keys import CommandKeys
from agentc_compiler.tool_kinds.external.keys import ExternalKeys
from agentc_compiler.tool_kinds.http.keys import HttpKeys
from agentc_compiler.tool_kinds.mcp.keys import McpKeys
from agentc_compiler.tool_kinds.openapi.keys import OpenApiKeys
from agentc_compiler.tool_kinds.python.keys import PythonKeys
from agentc_compiler.tool_kinds.search.keys import SearchKeys
from agentc_compiler.tool_kinds.sql.keys import SqlKeys
from agentc_compiler.tool_kinds.sql_toolset.keys import SqlToolsetKeys
from agentc_compiler.tool_kinds.value.keys import ValueKeys


class ToolKeys(ValueKeys, CommandKeys, SqlKeys, SearchKeys, ExternalKeys, AgentKeys, HttpKeys, PythonKeys):
    """The keys of all kinds of tool."""


class ToolsetKeys(SqlToolsetKeys, McpKeys, OpenApiKeys):
    """The keys of all kinds of toolset."""


TOOL_KINDS = kinds_in(ToolKeys)
TOOLSET_KINDS = kinds_in(ToolsetKeys)
