"""The form that both parsers' trees are brought into. It holds only what names and types depend on."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from agentc_runtime._sql.model import Column, Place, SqlType, Value


@dataclass
class Name:
    text: str
    place: Place
    in_double_quotes: bool = False


@dataclass
class Reference:
    """A column, or with `star` all those of a table."""

    parts: list[Name]
    place: Place
    star: bool = False


@dataclass
class Parameter:
    number: int
    place: Place


@dataclass
class Constant:
    value: Value
    place: Place | None = None


@dataclass
class Cast:
    operand: "Expression"
    type: SqlType


@dataclass
class Call:
    """A function, an operator or any other construct, by its name in lower case."""

    name: str
    arguments: list["Expression"]
    clauses: list["Expression"] = field(default_factory=list)
    """What has no bearing on its type, such as a filter or the conditions of a CASE."""
    place: Place | None = None
    """Set for a function."""
    is_window: bool = False
    may_see_no_rows: bool = False
    """It has a filter or a frame."""


@dataclass
class Subquery:
    query: "Query"
    gives: Literal["value", "exists", "array"]


Expression: TypeAlias = Reference | Parameter | Constant | Cast | Call | Subquery


@dataclass
class Target:
    value: Expression
    name: str | None
    """None where it is that of the column which the value names."""
    place: Place


@dataclass
class Alias:
    name: str | None = None
    columns: list[str] = field(default_factory=list)


@dataclass
class TableSource:
    schema: str | None
    name: Name
    alias: Alias


@dataclass
class QuerySource:
    query: "Query"
    alias: Alias
    lateral: bool = False


@dataclass
class FunctionSource:
    calls: list[Expression]
    alias: Alias
    columns: list[Column] = field(default_factory=list)
    """Those that the query declares for it."""
    ordinality: bool = False


@dataclass
class Join:
    kind: str
    """inner, left, right or full."""
    left: "Source"
    right: "Source"
    on: Expression | None = None
    using: list[Name] = field(default_factory=list)
    natural: bool = False
    alias: Alias = field(default_factory=Alias)
    using_alias: str | None = None


Source: TypeAlias = TableSource | QuerySource | FunctionSource | Join


@dataclass
class Select:
    targets: list[Target]
    source: Source | None = None
    where: Expression | None = None
    groups: list[Expression] = field(default_factory=list)
    has_grouping_sets: bool = False
    clauses: list[Expression] = field(default_factory=list)
    """HAVING and the windows."""


@dataclass
class Values:
    rows: list[list[Expression]]
    place: Place


@dataclass
class SetOperation:
    operator: str
    left: "Query"
    right: "Query"


@dataclass
class Change:
    """What an INSERT, a SET, or a branch of an upsert or a MERGE stores."""

    columns: list[Name]
    rows: "Query | None"
    inserts: bool = False
    conditions: list[Expression] = field(default_factory=list)


@dataclass
class Write:
    verb: str
    place: Place
    table: TableSource
    changes: list[Change]
    source: Source | None = None
    where: Expression | None = None
    returning: list[Target] = field(default_factory=list)


@dataclass
class CommonTable:
    name: str
    columns: list[str]
    query: "Query"
    added: list[Column] = field(default_factory=list)
    """By SEARCH and CYCLE."""


@dataclass
class Query:
    body: Select | Values | SetOperation | Write
    common_tables: list[CommonTable] = field(default_factory=list)
    recursive: bool = False
    order: list[Expression] = field(default_factory=list)
    """With DISTINCT ON, whose names are found in the same way."""
    limits: list[Expression] = field(default_factory=list)


def assignment(columns: list[Name], values: list[Expression]) -> Change:
    """`SET a = 1`, `SET (a, b) = (1, 2)` or `SET (a, b) = (SELECT ...)`."""
    if len(columns) > 1 and isinstance(values[0], Subquery) and len(values) == 1:
        return Change(columns, values[0].query)
    return Change(columns, Query(Values([values], columns[0].place)))
