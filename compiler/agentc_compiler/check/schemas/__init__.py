"""Reads JSON Schema: `reader` gives one form for all drafts, `derive` a type for it, and `writer` JSON again."""

from agentc_compiler.check.schemas.importer import ImportedSchema, import_schema
from agentc_compiler.check.schemas.values import mismatch

__all__ = ["ImportedSchema", "import_schema", "mismatch"]
