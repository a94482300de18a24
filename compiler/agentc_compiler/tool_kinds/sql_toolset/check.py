"""Checks a `sql` toolset, and words its tables for the model."""

import re
from collections.abc import Callable
from functools import partial

from agentc_compiler.check.checked import ResolvedType, ToolSource
from agentc_compiler.check.databases.schemas import CheckedDatabase
from agentc_compiler.check.scopes import Scopes
from agentc_compiler.check.signatures import Signatures
from agentc_compiler.check.tools.kind import CheckToolset, Offer
from agentc_compiler.diagnostics import Report
from agentc_compiler.diagnostics.source import Span
from agentc_compiler.diagnostics.wording import suggestion
from agentc_compiler.ir.types import STRING, Field, ObjectDefinition
from agentc_compiler.python.names import class_name
from agentc_compiler.spec.codes import INVALID_VALUE
from agentc_compiler.spec.toolset import ToolsetSpec
from agentc_compiler.syntax.cursor import Known, offer
from agentc_compiler.syntax.nodes import Scalar
from agentc_compiler.tool_kinds.sql.check.address import check_address
from agentc_compiler.tool_kinds.sql.codes import UNKNOWN_TABLE
from agentc_compiler.tool_kinds.sql_toolset.implementation import ModelQuery
from agentc_compiler.types.references import record
from agentc_runtime.for_compiler import Column, SqlType, Table

_DIALECTS = {"sqlite": "SQLite", "postgres": "PostgreSQL"}
_TYPE_WORDS = {"string": "text", "datetime": "timestamp", "mixed": "", "untyped": "", "unknown": ""}


def _offer(key: Scalar, spec: ToolsetSpec, signatures: Signatures) -> Offer | None:
    assert spec.sql
    database = signatures.databases.find(spec.sql.database, spec.key_span("sql"))
    if database is None or spec.sql.tables is None:
        return None
    if not spec.sql.tables:
        help = "list the tables that the model may read"
        signatures.report.error(INVALID_VALUE, spec.sql.span("tables"), "'tables' is empty", help)
        return None
    tables = [_table(name, database, signatures.report) for name in spec.sql.tables]
    if None in tables:
        return None
    chosen = list(dict.fromkeys(filter(None, tables)))
    return {"query": partial(_source, database, chosen, spec.sql.max_rows, signatures)}


def _table(name: Scalar, database: CheckedDatabase, report: Report) -> Table | None:
    schema, _, bare = name.text.rpartition(".")
    offer(name, "table", (Known(_name(each, str)) for each in database.schema.tables))
    find = database.schema.find
    table = find(name.text) or find(bare, schema or None) or find(bare.lower(), schema.lower() or None)
    if table not in database.schema.tables:
        help = suggestion(name.text, [_name(each, str) for each in database.schema.tables])
        report.error(UNKNOWN_TABLE, name.span, f"the database '{database.name}' has no table '{name.text}'", help)
        return None
    if table and table.place:
        record(report, "table", table.name, name.span, database.span(table.place))
    return table


def _source(
    database: CheckedDatabase, tables: list[Table], max_rows: int | None, signatures: Signatures, shown: str, _: Span
) -> ToolSource:
    # The schema goes with the argument, so that it stays when the author describes the tool in their own words.
    lines = [f"One SELECT statement for {_DIALECTS[database.dialect]}. It can read only these tables:"]
    for table in tables:
        parts = [
            _column(column) + _reference(column, tables, database) for column in table.columns if not column.hidden
        ]
        if keys := [_quoted(column.name) for column in table.columns if column.is_key and not table.is_view]:
            parts.append(f"primary key ({', '.join(keys)})")
        lines.append(f"{_name(table, _quoted)}({', '.join(parts)})")
    definitions = signatures.definitions
    fields = (Field("sql", "sql", STRING, description="\n".join(lines)),)
    args = definitions.define(ObjectDefinition(definitions.reserve(class_name(shown, "args")), fields, "forbid"))

    def implement(scopes: Scopes) -> ModelQuery | None:
        names = tuple(f"{table.schema}.{table.name}" for table in tables)
        address = check_address(database, scopes)
        return ModelQuery(address, names, max_rows, database.ddl) if address else None

    names = ", ".join(_name(table, str) for table in tables)
    description = f"Read the database with a SQL query of your own. Its tables: {names}."
    return ToolSource(ResolvedType(args), None, implement, description)


def _name(table: Table, spell: Callable[[str], str]) -> str:
    return spell(table.name) if table.schema in ("main", "public") else f"{spell(table.schema)}.{spell(table.name)}"


def _quoted(name: str) -> str:
    return name if re.fullmatch("[a-z_][a-z0-9_]*", name) else '"{}"'.format(name.replace('"', '""'))


def _column(column: Column) -> str:
    return " ".join(filter(None, [_quoted(column.name), _type(column.type), "" if column.nullable else "not null"]))


def _reference(column: Column, tables: list[Table], database: CheckedDatabase) -> str:
    """The name of a table that was not chosen stays hidden."""
    key = column.references
    if not key or not (target := database.schema.find(key.table, key.schema)) or target not in tables:
        return ""
    named = [_quoted(each.name) for each in target.columns if each.name.lower() == (key.column or "").lower()]
    return f" references {_name(target, _quoted)}" + (f"({named[0]})" if named else "")


def _type(type_: SqlType) -> str:
    if type_.values:
        return f"enum({', '.join(map(repr, type_.values))})"
    return f"{_type(type_.item)}[]" if type_.item else _TYPE_WORDS.get(type_.kind, type_.kind)


CHECK_TOOLSET: CheckToolset = _offer
