"""What generated code describes the operations of an OpenAPI document with."""

from agentc_runtime._tools.openapi import Operation, OperationTool, Parameter

__all__ = ["Operation", "OperationTool", "Parameter"]
