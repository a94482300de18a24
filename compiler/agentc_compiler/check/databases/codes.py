"""Mistakes in `databases`."""

from agentc_compiler.diagnostics import Code

EXAMPLE = """\
deps:
  shop_db: secret
databases:
  shop: {dialect: postgres, schema: _shop.sql, url: "{{ deps.shop_db }}"}
"""
EXAMPLE_FILES = {
    "specs/_shop.sql": "CREATE TABLE invoice (id integer PRIMARY KEY, day date NOT NULL, total numeric NOT NULL);"
}
_TOOL = "tools:\n  count:\n    description: Count the invoices.\n    sql: SELECT count(*) FROM invoice\n"

UNKNOWN_DATABASE = Code(
    "unknown-database",
    "A `sql` tool or toolset uses a database under `databases`, in its own file or in one that it imports. If there "
    "are several, `database` says which.",
    wrong=_TOOL,
    right=EXAMPLE + _TOOL,
    files=EXAMPLE_FILES,
)
UNUSED_DATABASE = Code(
    "unused-database",
    "No tool uses this database, so the agent cannot reach it.",
    wrong=EXAMPLE,
    right=EXAMPLE + _TOOL,
    files=EXAMPLE_FILES,
)
INVALID_DDL = Code(
    "invalid-ddl",
    "A database's `schema` is the SQL that creates its tables, written for its `dialect`. `agentc lock` can write that "
    "file from the database itself.",
    wrong=EXAMPLE.replace("_shop.sql", "_draft.sql") + _TOOL,
    right=EXAMPLE + _TOOL,
    files={**EXAMPLE_FILES, "specs/_draft.sql": "CREATE TABLE invoice (id integer,);"},
)
