"""What generated code enforces the rest of a JSON Schema with."""

from agentc_runtime._values.schema_validator import Validator

__all__ = ["Validator"]
