"""Mistakes in an MCP toolset."""

from agentc_compiler.diagnostics import Code

NOT_LOCKED = Code(
    "not-locked",
    "A build starts no server. It reads an MCP server's tools from agentc.lock, which has no record of this toolset, "
    "or one from before its `mcp` was changed. Run `agentc lock`, and commit the file.",
)

UNUSABLE_MCP_TOOL = Code(
    "unusable-mcp-tool",
    "An MCP server describes a tool's arguments with a schema that agentc cannot enforce. Leave the tool out with "
    "`exclude`, or list the ones that you need under `include`.",
)

SERVER_NEEDS_DEPS = Code(
    "server-needs-deps",
    "The `url`, `headers` and `env` of an MCP server can use `deps`, but not `input` or `run`: `agentc lock` reaches "
    "the server outside any run.",
)
