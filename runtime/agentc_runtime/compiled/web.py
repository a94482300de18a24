"""What generated code calls web services with."""

import agentc_runtime._http  # noqa: F401 (before httpx)
from agentc_runtime._tools.http import Http
from agentc_runtime._tools.request import Request, without_nulls
from agentc_runtime._tools.urls import Address

__all__ = ["Address", "Http", "Request", "without_nulls"]
