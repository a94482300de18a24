"""Reads JSON Schema."""

from agentc_compiler.check.schemas.values import mismatch

__all__ = ["mismatch"]
