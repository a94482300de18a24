"""What generated code enforces the rest of a JSON Schema with."""

from agentc_runtime._exact import Validator

__all__ = ["Validator"]
