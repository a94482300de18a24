"""What generated code signs in to services with."""

from agentc_runtime._tools.auth import Basic, OAuth2

__all__ = ["Basic", "OAuth2"]
