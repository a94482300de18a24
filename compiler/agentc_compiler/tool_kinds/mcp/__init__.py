"""A toolset that an MCP server offers."""
