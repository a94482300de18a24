"""Reads a database's schema from DDL, and checks queries against it, with no connection.

    schema = read_schema("postgres", [ddl])
    checked = schema.check("SELECT total FROM invoice WHERE id = $1")

Importing this package loads no parser. `read_schema` loads that of its dialect.
"""

from collections.abc import Sequence
from importlib import import_module

from agentc_runtime._extras import needs_extra
from agentc_runtime._sql.model import Dialect, Schema


def read_schema(dialect: Dialect, scripts: Sequence[str]) -> Schema:
    """Applies the scripts in order. Their mistakes are in the schema's `problems`."""
    with needs_extra("sql"):
        module = import_module(f"{__name__}.{dialect}")
    schema: Schema = module.read(scripts)
    return schema
