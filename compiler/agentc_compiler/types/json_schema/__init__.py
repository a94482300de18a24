"""Reads JSON Schema: `reader` gives one form for all drafts, `derive` a type for it, and `writer` JSON again."""

from agentc_compiler.types.json_schema.importer import import_schema

__all__ = ["import_schema"]
