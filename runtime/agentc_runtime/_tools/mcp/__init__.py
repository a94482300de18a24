"""The tools of MCP servers. The SDK is optional, so `connection` and what needs it are imported on first use."""
