"""What generated code describes the operations of an OpenAPI document with."""

import agentc_runtime._http  # noqa: F401 (before httpx)
from agentc_runtime._tools.multipart import Multipart
from agentc_runtime._tools.openapi import Operation, OperationTool, Parameter

__all__ = ["Multipart", "Operation", "OperationTool", "Parameter"]
