"""Agents over HTTP and MCP."""
