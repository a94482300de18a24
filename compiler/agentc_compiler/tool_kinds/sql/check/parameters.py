"""The values that a query binds, and whether each can meet its column."""

from collections.abc import Sequence
from dataclasses import replace

from agentc_compiler.check.scopes import Scopes
from agentc_compiler.diagnostics import Report
from agentc_compiler.diagnostics.wording import suggestion
from agentc_compiler.expressions import Scope, compile_value
from agentc_compiler.ir.types import NULL, Choice, ListOf, Type, TypeTable, describe
from agentc_compiler.tool_kinds.sql.check.statement import Hole, Statement
from agentc_compiler.tool_kinds.sql.codes import DOUBTFUL_SQL, PARAMETER_TYPE
from agentc_compiler.tool_kinds.sql.implementation.query import Bound
from agentc_compiler.types import kinds
from agentc_runtime.for_compiler import ParameterUse, SqlType, Value

_MOMENTS = {"date", "datetime"}
_TAKES = {
    **dict.fromkeys(("integer", "number", "decimal"), kinds.NUMERIC),
    **dict.fromkeys(("string", "time", "interval", "bytes"), frozenset({"string"})),
    **dict.fromkeys(_MOMENTS, frozenset(_MOMENTS)),
    "boolean": frozenset({"boolean"}),
    "uuid": frozenset({"uuid"}),
}
_SQLITE_ALSO_TAKES = {
    "string": {"date", "datetime", "uuid", "decimal", "object", "map", "list"},
    "integer": {"boolean"},
    "number": {"boolean"},
    "boolean": {"integer"},
    **dict.fromkeys(_MOMENTS, frozenset({"string"})),
}
_HOLDS = {
    "integer": "whole numbers",
    "number": "numbers",
    "decimal": "numbers",
    "string": "text",
    "boolean": "true or false",
    "date": "a date",
    "datetime": "a date and a time",
    "time": "a time of day",
    "interval": "a length of time",
    "uuid": "a uuid",
    "bytes": "bytes",
    "array": "a list",
}
_BOUND_AS = {
    "integer": SqlType("integer"),
    "boolean": SqlType("boolean"),
    "decimal": SqlType("decimal"),
    "number": SqlType("decimal"),
    "date": SqlType("date"),
    "datetime": SqlType("datetime"),
    "uuid": SqlType("uuid"),
}
_BOUND_IN_SQLITE_AS = {
    **dict.fromkeys(("integer", "boolean"), SqlType("integer")),
    **dict.fromkeys(("number", "decimal"), SqlType("number")),
    **dict.fromkeys(("string", "date", "datetime", "uuid", "list", "map", "object"), SqlType("string")),
}


def early_type(hole: Hole, scope: Scope) -> Type | None:
    """What a value is, before the types of all tools are known. Its mistakes are reported later."""
    found = compile_value(hole.tag, scope, Report())
    return found[1] if found else None


def is_list(type_: Type | None, table: TypeTable) -> bool:
    return type_ is not None and kinds.apart_from_null(type_, table) == {"list"}


def as_sql(type_: Type | None, table: TypeTable, dialect: str) -> Value:
    found = kinds.apart_from_null(type_, table) if type_ else set()
    if type_ is None or len(found) != 1:
        return Value(SqlType("unknown"))
    known, other = (_BOUND_IN_SQLITE_AS, SqlType("mixed")) if dialect == "sqlite" else (_BOUND_AS, SqlType("untyped"))
    return Value(known.get(found.pop(), other), NULL in kinds.members(type_, table))


def bind(statement: Statement, uses: Sequence[ParameterUse], dialect: str, scopes: Scopes, args: Type) -> list[Bound]:
    """What has a mistake is reported and left out."""
    scope, bound = replace(scopes.scope({"args": args, **scopes.records}), reader="service"), []
    for number, hole in enumerate(statement.holes, 1):
        if found := compile_value(hole.tag, scope, scopes.report):
            own = [use for use in uses if use.number == number]
            _check(hole, found[1], own, dialect, scopes)
            kind = next((use.type.kind for use in own if use.type.kind in ("json", "bytes")), None)
            bound.append(Bound(found[0], hole.follows_in, kind))
    return bound


def _check(hole: Hole, type_: Type, uses: Sequence[ParameterUse], dialect: str, scopes: Scopes) -> None:
    table, report, span = scopes.table, scopes.report, hole.tag.span_of(0, len(hole.tag.text))
    name, members = hole.tag.text.strip("{}- \n"), kinds.members(type_, table)
    said = f"{name} is of type {describe(type_, table)}"
    if hole.follows_in:
        if not is_list(type_, table):
            report.error(PARAMETER_TYPE, span, f"IN takes a list, but {said}", "write = in place of IN")
            return
        members = _items(members, table)
    for use in uses:
        wrong = [member for member in members if not _meets(member, use.type, dialect, table)]
        labels = [str(each.values[0]) for each in members if isinstance(each, Choice) and use.type.values]
        if wrong:
            message = f"{said}, but {use.meets} holds {_HOLDS[use.type.kind]}"
            help = f"use a value of type {_spec_word(use.type)}, or another column"
            if all(isinstance(member, ListOf) for member in wrong) and not use.type.item:
                help = f"to look for any of its items, write IN {hole.tag.text}"
            # PostgreSQL reads a date or a uuid from text, if that happens to be one.
            may_work = use.type.kind in (*_MOMENTS, "uuid") and {*map(kinds.kind, wrong)} == {"string"}
            (report.warning if may_work else report.error)(PARAMETER_TYPE, span, message, help)
        elif unknown := [label for label in labels if label not in use.type.values]:
            message = f"{name} can be '{unknown[0]}', but {use.meets} cannot"
            report.error(PARAMETER_TYPE, span, message, suggestion(unknown[0], use.type.values))
        elif use.needs_value and NULL in members:
            message = f"{name} may be missing, but {use.meets} cannot be null"
            report.warning(DOUBTFUL_SQL, span, message, "make it required, or give it a default")


def _meets(member: Type, column: SqlType, dialect: str, table: TypeTable) -> bool:
    kind = kinds.kind(member)
    if kind in ("null", "json", "unknown"):
        return True
    if column.item:
        return kind == "list" and all(_meets(item, column.item, dialect, table) for item in _items([member], table))
    if column.kind not in _TAKES:
        return True
    return kind in _TAKES[column.kind] or (dialect == "sqlite" and kind in _SQLITE_ALSO_TAKES.get(column.kind, ()))


def _spec_word(column: SqlType) -> str:
    if column.item:
        return f"list of {_spec_word(column.item)}"
    return "string" if column.kind in ("time", "interval", "bytes") else column.kind


def _items(members: Sequence[Type], table: TypeTable) -> tuple[Type, ...]:
    return tuple(item for each in members if isinstance(each, ListOf) for item in kinds.members(each.item, table))
