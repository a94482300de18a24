"""The type of a query's result: inferred, or the author's own, held against the query."""

from collections.abc import Callable
from dataclasses import replace

from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.diagnostics.source import Span
from agentc_compiler.diagnostics.wording import listing, suggestion
from agentc_compiler.ir.types import (
    INTEGER,
    JSON,
    NULL,
    NUMBER,
    STRING,
    UNKNOWN,
    Choice,
    Field,
    ListOf,
    MapOf,
    ObjectDefinition,
    Primitive,
    Type,
    TypeTable,
    alternatives,
    describe,
    reachable,
    sole_object,
    union,
)
from agentc_compiler.python.names import class_name, field_names
from agentc_compiler.tool_kinds.sql.codes import DOUBTFUL_SQL, RESULT_MISMATCH
from agentc_compiler.tool_kinds.sql.implementation.query import ResultShape
from agentc_compiler.types import kinds
from agentc_compiler.types.definitions import Definitions
from agentc_runtime.for_compiler import CheckedQuery, Column, SqlType

_READ_AS = {
    "integer": kinds.NUMERIC,
    "number": {"number", "decimal"},
    "decimal": {"number", "decimal"},
    "boolean": {"boolean"},
    "date": {"date", "datetime", "string"},
    "datetime": {"datetime", "string"},
    "uuid": {"uuid", "string"},
    **dict.fromkeys(("string", "time", "interval", "bytes"), frozenset({"string"})),
}
_SQLITE_ALSO_READ_AS = {
    "integer": {"boolean"},
    "boolean": {"integer"},
    "number": {"integer"},
    "string": {"date", "datetime", "uuid", "decimal", "list", "map", "object"},
    **dict.fromkeys(("date", "datetime"), frozenset({"date", "integer", "number"})),
}


class Results:
    def __init__(self, query: CheckedQuery, dialect: str, where: Callable[[Column], Span], report: Report) -> None:
        self._query, self._columns = query, query.columns or []
        self._dialect, self._where, self._report = dialect, where, report
        names = tuple(column.name for column in self._columns) if query.columns_known else None
        as_json = (column.name for column in self._columns if column.type.kind == "json" and dialect == "sqlite")
        self._shape = ResultShape(columns=names, json_columns=tuple(as_json))

    def infer(self, tool: str, definitions: Definitions, at: Span) -> tuple[Type, ResultShape]:
        if self._query.columns is None:
            return INTEGER, ResultShape("count")
        if not self._query.columns_known:
            message = "only the database knows the columns of this result, so its rows have no fixed fields"
            self._report.warning(DOUBTFUL_SQL, at, message, "name the columns in the query, or add 'returns'")
            return ListOf(MapOf(JSON)), self._shape
        names, fields = field_names(column.name for column in self._columns), []
        for column in self._columns:
            if column.type.kind == "unknown":
                message = f"the type of '{column.name}' is not known, so it counts as any JSON"
                self._report.warning(
                    DOUBTFUL_SQL, self._where(column), message, "write CAST(... AS text), or add 'returns'"
                )
            fields.append(Field(column.name, names[column.name], self._type(column), span=self._where(column)))
        row = ObjectDefinition(definitions.reserve(class_name(tool, "row")), tuple(fields))
        return ListOf(definitions.define(row)), self._shape

    def hold(self, returns: Type, table: TypeTable, at: Span) -> ResultShape:
        """Raises `Mistake`, or reports some."""
        if UNKNOWN in reachable([returns], table):
            return self._shape
        options = alternatives(returns, table)
        present = union(*(each for each in options if each != NULL)) if options != (NULL,) else NULL
        if self._query.columns is None:
            if not kinds.apart_from_null(present, table) <= {"integer", "number", "json"}:
                message = "without RETURNING, this gives the number of rows that it has changed"
                raise Mistake(RESULT_MISMATCH, at, message, "write 'returns: integer', or add RETURNING to the query")
            return ResultShape("count")
        if present == JSON:
            return self._shape
        shape, row = replace(self._shape, rows="optional" if NULL in options else "one"), returns
        if isinstance(present, ListOf) and not self._is_one_array(present, table):
            shape, row = self._shape, present.item
        row_kinds = kinds.apart_from_null(row, table)
        definition = sole_object(union(*(each for each in alternatives(row, table) if each != NULL)), table)
        if definition and not self._is_one_document(definition):
            self._hold_fields(definition, table, at)
            return shape
        if row_kinds <= {"map", "json"} and [column.type.kind for column in self._columns] != ["json"]:
            for member in alternatives(row, table):
                for column in self._columns if isinstance(member, MapOf) else ():
                    self._hold_column(column, member.value if isinstance(member, MapOf) else JSON, table, at)
            return shape
        if self._query.columns_known and len(self._columns) != 1:
            names = listing((column.name for column in self._columns), "and")
            message = f"this is one value for a row, but the query gives {names}"
            raise Mistake(RESULT_MISMATCH, at, message, "select one column, list them as fields, or remove 'returns'")
        for column in self._columns:
            self._hold_column(column, row, table, at)
        return replace(shape, scalar=True)

    def _is_one_array(self, returns: ListOf, table: TypeTable) -> bool:
        """Whether the list is the value of the only column, and not the rows."""
        if len(self._columns) != 1 or not (item := self._columns[0].type.item):
            return False
        return self._fits(item, returns.item, table) and kinds.apart_from_null(returns.item, table).isdisjoint(
            {"object", "list"}
        )

    def _is_one_document(self, definition: ObjectDefinition) -> bool:
        """Whether the object is the JSON in the only column, and not the row."""
        names = {field.name for field in definition.fields}
        return [(column.type.kind, column.name in names) for column in self._columns] == [("json", False)]

    def _hold_fields(self, definition: ObjectDefinition, table: TypeTable, at: Span) -> None:
        columns, errors = {column.name: column for column in self._columns}, self._report.error_count
        declared = {field.name for field in definition.fields}
        for field in definition.fields:
            span = field.span if field.span and not definition.spec_name else at
            if column := columns.get(field.name):
                self._hold_column(column, field.type, table, span)
            elif self._query.columns_known:
                spare = [name for name in columns if name not in declared]
                help = suggestion(field.name, spare, "select it", field.span)
                add = self._report.error if field.required else self._report.warning
                add(RESULT_MISMATCH, span, f"the query gives no column '{field.name}'", help)
        for column in self._columns if self._report.error_count == errors else ():
            if column.name not in declared:
                message = f"'returns' has no field '{column.name}', so this column is dropped"
                self._report.warning(
                    RESULT_MISMATCH, self._where(column), message, "add the field, or remove the column"
                )

    def _hold_column(self, column: Column, declared: Type, table: TypeTable, at: Span) -> None:
        members, inferred = alternatives(declared, table), describe(self._type(column), table)
        if not self._fits(column.type, declared, table):
            message = f"'{column.name}' is of type {inferred}, not {describe(declared, table)}"
            self._report.error(RESULT_MISMATCH, at, message, f"write {inferred}, or convert the column with CAST")
        elif column.nullable and NULL not in members and JSON not in members and column.type.kind != "unknown":
            words = describe(union(declared, NULL), table)
            help = (
                f"give it the type '{words}', or remove 'returns' to get a list of rows with the query's own types; "
                f"only if a stand-in will do, select COALESCE(..., the stand-in) AS {column.name}"
            )
            self._report.error(
                RESULT_MISMATCH, at, f"'{column.name}' can be null, which this type does not allow", help
            )

    def _fits(self, type_: SqlType, declared: Type, table: TypeTable) -> bool:
        found = kinds.apart_from_null(declared, table)
        if "json" in found:
            return True
        if type_.item:
            lists = (each for each in alternatives(declared, table) if isinstance(each, ListOf))
            return any(self._fits(type_.item, each.item, table) for each in lists)
        if type_.kind not in _READ_AS or (type_.variant == "whole" and "integer" in found):
            return True
        also = _SQLITE_ALSO_READ_AS.get(type_.kind, ()) if self._dialect == "sqlite" else ()
        return not found.isdisjoint({*_READ_AS[type_.kind], *also})

    def _type(self, column: Column) -> Type:
        type_ = self._spec_type(column.type)
        return union(type_, NULL) if column.nullable and type_ != JSON else type_

    def _spec_type(self, type_: SqlType) -> Type:
        if type_.item:  # No schema says whether an array holds nulls.
            item = self._spec_type(type_.item)
            return ListOf(item if item == JSON else union(item, NULL))
        if type_.values:
            return Choice(type_.values)
        match type_.kind:
            case "mixed" | "date" | "datetime" if self._dialect == "sqlite":  # It keeps a date in any of these ways.
                return union(STRING, INTEGER, NUMBER)
            case "integer" | "number" | "decimal" | "boolean" | "date" | "datetime" | "uuid" | "json" as kind:
                return Primitive(kind)
        return JSON if type_.kind == "unknown" else STRING
