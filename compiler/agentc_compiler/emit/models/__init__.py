"""Types as pydantic models, written by datamodel-code-generator."""

from agentc_compiler.emit.models.definitions import emit_models
from agentc_compiler.emit.models.hints import annotation, validating_annotation

__all__ = ["annotation", "emit_models", "validating_annotation"]
