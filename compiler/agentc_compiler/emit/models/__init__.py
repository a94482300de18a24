"""Types as pydantic models."""

from agentc_compiler.emit.models.definitions import emit_models, stand_in_aliases
from agentc_compiler.emit.models.hints import Hints, annotation, validating_annotation

__all__ = ["Hints", "annotation", "emit_models", "stand_in_aliases", "validating_annotation"]
