"""Checks a `sql` tool."""

from agentc_compiler.check.checked import ResolvedType, ToolSource
from agentc_compiler.check.databases.schemas import CheckedDatabase
from agentc_compiler.check.scopes import Scopes
from agentc_compiler.check.signatures import UNREADABLE, Signatures
from agentc_compiler.check.tools.kind import CheckTool
from agentc_compiler.diagnostics import Report
from agentc_compiler.ir.types import Type
from agentc_compiler.spec.codes import MISPLACED_KEY
from agentc_compiler.spec.tool import ToolSpec
from agentc_compiler.syntax.nodes import Scalar
from agentc_compiler.tool_kinds.sql import codes
from agentc_compiler.tool_kinds.sql.check.address import check_address
from agentc_compiler.tool_kinds.sql.check.offers import offer_names
from agentc_compiler.tool_kinds.sql.check.parameters import bind
from agentc_compiler.tool_kinds.sql.check.query import check_query
from agentc_compiler.tool_kinds.sql.check.results import Results
from agentc_compiler.tool_kinds.sql.check.statement import Statement
from agentc_compiler.tool_kinds.sql.implementation.query import Bound, ResultShape, SqlQuery
from agentc_compiler.tool_kinds.sql.keys import SqlSpec
from agentc_runtime.for_compiler import CheckedQuery


def _source(key: Scalar, spec: ToolSpec, signatures: Signatures) -> ToolSource:
    args, returns = signatures.params(key.text, spec), signatures.returns(key.text, spec)
    sql, report, found = spec.sql, signatures.report, None
    database = signatures.databases.find(sql.database, spec.key_span("sql")) if sql else None
    if sql and sql.query and database:
        offer_names(sql.query, database.schema)
        with report.catching():
            found = check_query(sql.query, database, args.type, signatures)
    if not (sql and database and found):
        return ToolSource(args, returns or UNREADABLE, lambda _: None)
    statement, query = found
    shape, at = None, spec.key_span("sql")
    if _may_run(sql, statement, query, report):
        results = Results(query, database.dialect, lambda c: statement.span(c.place) if c.place else at, report)
        if returns is None:
            type_, shape = results.infer(key.text, signatures.definitions, at)
            returns = ResolvedType(type_)
        else:
            with report.catching():
                shape = results.hold(returns.type, signatures.definitions.table, spec.span("returns"))
    if shape and shape.rows != "many" and sql.max_rows:
        report.error(MISPLACED_KEY, sql.key_span("max_rows"), "this tool does not give a list of rows", "remove it")
    return ToolSource(
        args,
        returns or UNREADABLE,
        lambda scopes: _implement(sql, database, statement, query, shape, args.type, scopes),
    )


def _may_run(sql: SqlSpec, statement: Statement, query: CheckedQuery, report: Report) -> bool:
    if query.writes and not sql.writes and (sql.writes is False or not sql.has("writes")):
        message = "this changes or locks data, but the tool does not say 'writes: true'"
        help = "under 'sql', write 'writes: true', and the statement as 'query'"
        report.error(codes.UNDECLARED_WRITE, statement.span(query.writes), message, help)
        return False
    return not query.errors


def _implement(
    sql: SqlSpec,
    checked: CheckedDatabase,
    statement: Statement,
    query: CheckedQuery,
    shape: ResultShape | None,
    args: Type,
    scopes: Scopes,
) -> SqlQuery | None:
    database = check_address(checked, scopes)
    values = bind(statement, query.parameters, checked.dialect, scopes, args)
    if not (database and shape) or len(values) < len(statement.holes):
        return None
    texts = [*statement.texts[:-1], statement.texts[-1].rstrip()]
    pieces: list[str | Bound] = [texts[0]]
    for value, text in zip(values, texts[1:], strict=True):
        pieces += value, text
    return SqlQuery(
        database,
        statement.written.text.strip(),
        tuple(filter(None, pieces)),
        tuple(table.name for table in query.tables),
        bool(sql.writes),
        sql.max_rows,
        shape,
    )


CHECK_TOOL: CheckTool = _source
