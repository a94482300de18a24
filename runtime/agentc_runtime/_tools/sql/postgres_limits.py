"""Has PostgreSQL itself say what a model's query would read and call, before it is run."""

import re
from collections.abc import Collection
from typing import Any

from agentc_runtime._extras import needs_extra
from agentc_runtime._tools.sql.connection import InvalidQuery

with needs_extra("sql"):
    import psycopg

_LOCKED = """
SELECT relation::regclass::text FROM pg_catalog.pg_lock_status()
WHERE pid = pg_catalog.pg_backend_pid() AND relation IS NOT NULL
"""
_UNSAFE_FUNCTIONS = """
SELECT DISTINCT p.proname FROM pg_catalog.pg_proc p JOIN pg_catalog.pg_namespace n ON n.oid = p.pronamespace
WHERE (strpos($1, lower(p.proname)) > 0 AND (pg_function_is_visible(p.oid) OR strpos($1, lower(n.nspname)) > 0))
  AND NOT 'internal'::regtype = ANY(p.proargtypes)
  AND NOT CASE WHEN n.nspname = 'pg_catalog'
    THEN p.proname = ANY($2) OR (p.provolatile <> 'v' AND p.proname !~ $3)
    ELSE p.provolatile = 'i' AND EXISTS (
      SELECT FROM pg_catalog.pg_depend d WHERE d.classid = p.tableoid AND d.objid = p.oid AND d.deptype = 'e')
  END
"""
"""What is safe is PostgreSQL's own and without effects, or an extension's and a function of its arguments alone."""
_HARMLESS = ["random", "random_normal", "clock_timestamp", "timeofday", "gen_random_uuid", "pg_typeof"]
_REVEALING = "^_?pg_|_to_xml|^current_setting$|^has_|^txid_|^to_reg|_description$|^inet_(server|client)_"


def hold_to_tables(db: psycopg.Connection[Any], text: str, tables: Collection[str]) -> None:
    """In a transaction that has read nothing yet."""
    if "\0" in text or re.search('u&"', text, re.IGNORECASE):
        raise InvalidQuery("Write names and text in plain characters.")
    names = (".".join('"{}"'.format(part.replace('"', '""')) for part in table.split(".", 1)) for table in tables)
    allowed = _tables_named(db, " UNION ALL ".join(f"SELECT FROM {name}" for name in names))
    if others := _tables_named(db, text) - allowed:
        raise InvalidQuery(f"The query may not read {', '.join(sorted(others))}.")
    for (name,) in db.execute(_UNSAFE_FUNCTIONS, [text.lower(), _HARMLESS, _REVEALING]).fetchall():
        if _may_call(text, name):
            raise InvalidQuery(f"The query may not use the function {name}.")


def _tables_named(db: psycopg.Connection[Any], text: str) -> set[str]:
    """Parsing a cursor runs nothing, takes only one SELECT, and locks the tables and views that it names."""
    answer = db.pgconn.prepare(b"", f"DECLARE chosen CURSOR FOR {text}".encode())
    if answer.status != psycopg.pq.ExecStatus.COMMAND_OK:
        raise psycopg.errors.error_from_result(answer)
    return {name for (name,) in db.execute(_LOCKED)}


def _may_call(text: str, function: str) -> bool:
    """As `f(x)` or as `(x).f`. A comment may hide either sign, so in a query with one the name is enough."""
    name = "(?:{}|{})".format(re.escape(function), re.escape(function.replace('"', '""')))
    has_comment = "--" in text or "/*" in text
    pattern = rf"(?<![a-z_]){name}(?!\w)" if has_comment else rf'(?<![a-z_]){name}"?\s*\(|\.\s*"?{name}(?!\w)'
    return re.search(pattern, text, re.IGNORECASE | re.ASCII) is not None
