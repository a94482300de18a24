"""Holds a query against its database's schema, and reports each problem at its word in the spec."""

import re

from agentc_compiler.check.databases.schemas import CheckedDatabase, help_for
from agentc_compiler.check.signatures import Signatures
from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.diagnostics.source import Span
from agentc_compiler.expressions import Scope
from agentc_compiler.ir.types import UNKNOWN, Named, Type
from agentc_compiler.syntax.nodes import Scalar
from agentc_compiler.tool_kinds.sql import codes
from agentc_compiler.tool_kinds.sql.check.parameters import as_sql, early_type, is_list
from agentc_compiler.tool_kinds.sql.check.statement import (
    AS_NAME,
    WRITE_THE_NAME,
    Statement,
    read_statement,
    with_brackets,
)
from agentc_compiler.types.references import record
from agentc_runtime.for_compiler import CheckedQuery, Problem, Table

_CODES = {
    "unknown-table": codes.UNKNOWN_TABLE,
    "unknown-column": codes.UNKNOWN_COLUMN,
    "ambiguous-column": codes.AMBIGUOUS_COLUMN,
    "duplicate-column": codes.DUPLICATE_COLUMN,
    "every-row": codes.CHANGES_EVERY_ROW,
    "doubtful": codes.DOUBTFUL_SQL,
}
_BEFORE_A_NAME = re.compile(r"(\b(from|join|into|update|set|as|asc|desc|table)|\.)\s*\Z", re.IGNORECASE)
_BEFORE_A_CONSTANT = re.compile(r"\b(date|time|timestamp|timestamptz|interval)\s*\Z", re.IGNORECASE)
_OTHER_PLACEHOLDER = re.compile(
    r"%s\b|(?<![:\w]):(?P<name>[^\W\d]\w*)|(?=\{|args\.|deps\.)\{?\s*(?:(?P<group>args|deps)\.)?(?P<field>\w+)"
)


def check_query(
    written: Scalar, database: CheckedDatabase, args: Type, signatures: Signatures
) -> tuple[Statement, CheckedQuery] | None:
    """Raises `Mistake`, or reports some."""
    report, table = signatures.report, signatures.definitions.table
    if not (statement := read_statement(written, database.schema, report)):
        return None
    names = {"args": args, "deps": Named("Deps") if "Deps" in table else UNKNOWN}
    types = [early_type(hole, Scope(names, table, _no_include, "service")) for hole in statement.holes]
    statement = with_brackets(statement, [is_list(type_, table) for type_ in types])
    values = {number: as_sql(type_, table, database.dialect) for number, type_ in enumerate(types, 1)}
    query = database.schema.check(statement.text, values)
    for problem in query.problems:
        _report(problem, statement, report)
    for mention in query.mentions if report.references is not None else ():
        target = mention.target
        definition = database.span(target.place) if target.place else None
        record(
            report,
            "table" if isinstance(target, Table) else "column",
            target.name,
            statement.span(mention.place),
            definition,
        )
    return statement, query


def _report(problem: Problem, statement: Statement, report: Report) -> None:
    span, before = statement.span(problem.place), statement.text[: problem.place.start]
    hole = statement.hole_at(problem.place) if problem.kind in ("syntax", "parameter-as-name") else None
    if hole and (kind := _BEFORE_A_CONSTANT.search(before)):
        message, help = f"{kind[1]} takes only fixed text", f"write CAST({hole.tag.text} AS {kind[1]})"
        report.error(codes.NOT_A_PARAMETER, span, message, help)
    elif hole and (problem.kind != "syntax" or _BEFORE_A_NAME.search(before)):
        report.error(codes.NOT_A_PARAMETER, span, AS_NAME, WRITE_THE_NAME)
    elif hole:
        help = (
            "a {{ }} is one value, so put an operator such as = or a comma before it; it cannot be a name or a keyword"
        )
        report.error(codes.NOT_A_PARAMETER, span, "a value cannot stand here", help)
    elif problem.kind in ("syntax", "unknown-table") and (
        found := _OTHER_PLACEHOLDER.match(statement.text, problem.place.start)
    ):
        help = f"write {{{{ {found['group'] or 'args'}.{found['name'] or found['field'] or 'NAME'} }}}}"
        report.error(codes.NOT_A_PARAMETER, span, "a value in a query stands in double braces", help)
    else:
        add = report.error if problem.is_error else report.warning
        add(_CODES.get(problem.kind, codes.INVALID_SQL), span, problem.message, help_for(problem))


def _no_include(path: str, mention: Span) -> Scalar:
    raise Mistake(codes.NOT_A_PARAMETER, mention, "a query cannot include a file", "write the query out")
