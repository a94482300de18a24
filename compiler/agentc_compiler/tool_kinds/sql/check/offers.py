"""The tables and the columns that an editor offers in a query. That is seldom whole, so this goes by its words."""

import re

from agentc_compiler.syntax.cursor import CURSOR, Known, offer
from agentc_compiler.syntax.nodes import Scalar
from agentc_runtime.for_compiler import Schema, Table

_BEFORE_A_TABLE = re.compile(r"\b(?:from|join|into|update)\s+\Z", re.IGNORECASE)
_OWNER = re.compile(r'(\w+)"?\.\Z')
_KEYWORDS = (
    "SELECT, FROM, WHERE, JOIN, LEFT JOIN, ON, USING, AS, AND, OR, NOT, IN, LIKE, IS NULL, GROUP BY, HAVING, ORDER BY, "
    "DESC, LIMIT, DISTINCT, INSERT INTO, VALUES, UPDATE, SET, DELETE FROM, RETURNING"
)


def offer_names(query: Scalar, schema: Schema) -> None:
    if CURSOR not in query.text:
        return
    before = re.sub(r"\w+\Z", "", query.text.partition(CURSOR)[0])
    if _BEFORE_A_TABLE.search(before):
        offer(query, "table", (Known(_spelled(table.name)) for table in schema.tables), among_words=True)
        return
    owner = _OWNER.search(before)
    named = [table for table in schema.tables if _is_named(table, owner[1] if owner else None, query.text)]
    for table in (named or ([] if owner else schema.tables)) if before.strip() else ():
        columns = (Known(_spelled(each.name), each.type.kind, f"Of {table.name}.") for each in table.columns)
        offer(query, "column", columns, among_words=True)
    if not owner:
        offer(query, "table", (Known(_spelled(table.name)) for table in named or schema.tables), among_words=True)
        offer(query, "keyword", map(Known, _KEYWORDS.split(", ")), among_words=True)


def _is_named(table: Table, owner: str | None, text: str) -> bool:
    """Whether the query reads it. With an owner, whether that is its name or its alias."""
    if owner and owner.casefold() == table.name.casefold():
        return True
    alias = rf"\s+(?:as\s+)?{re.escape(owner)}\b" if owner else r"(?![\w.])"
    return bool(
        re.search(rf'(?i)(?:\b(?:from|join|into|update)\s|,)\s*(?:\w+\.)?"?{re.escape(table.name)}"?{alias}', text)
    )


def _spelled(name: str) -> str:
    return name if name.isidentifier() else '"{}"'.format(name.replace('"', '""'))
