"""What generated code makes `value` tools of."""

from agentc_runtime._tools.value import Value

__all__ = ["Value"]
