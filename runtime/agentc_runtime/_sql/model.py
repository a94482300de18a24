"""What is known of a schema, and of a query that has been checked against it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Dialect = Literal["sqlite", "postgres"]
Kind = Literal[
    "integer",
    "number",
    "decimal",
    "string",
    "boolean",
    "date",
    "datetime",
    "time",
    "interval",
    "uuid",
    "bytes",
    "json",
    "array",
    "mixed",  # Text or a number, as SQLite allows in one column.
    "untyped",  # NULL, a parameter or one of PostgreSQL's quoted constants, which takes the type of what it meets.
    "unknown",
]
ProblemKind = Literal[
    "syntax",
    "unknown-table",
    "unknown-column",
    "ambiguous-column",
    "duplicate-column",
    "statement",  # None, several, or one that neither reads nor changes rows.
    "every-row",
    "parameter-as-name",
    "refused",  # Anything else that the database would refuse.
    "doubtful",  # The only kind that is a warning.
]


class Place(NamedTuple):
    """A range of characters in a query, or in one of a schema's scripts."""

    start: int
    end: int
    script: int = 0


class Guess(str):
    """A help that names what was probably meant."""

    replacement: tuple[str, str]
    """The written word, and the meant one."""


@dataclass(frozen=True)
class Problem:
    kind: ProblemKind
    place: Place
    message: str
    help: str

    @property
    def is_error(self) -> bool:
        return self.kind != "doubtful"

    @property
    def replacement(self) -> tuple[str, str] | None:
        return self.help.replacement if isinstance(self.help, Guess) else None


@dataclass(frozen=True)
class SqlType:
    kind: Kind
    values: tuple[str, ...] = ()
    """Those of an enum, whose kind is `string`."""
    item: "SqlType | None" = None
    """Of an array."""
    variant: Literal["big", "whole"] | None = None
    """PostgreSQL's bigint, and its sum, which is a decimal with no fraction."""


@dataclass(frozen=True)
class Value:
    """What is known of an expression."""

    type: SqlType
    nullable: bool = True
    constant: str | None = None


class Token(NamedTuple):
    kind: Literal["string", "quoted-name", "parameter", "other"]
    place: Place


class ForeignKey(NamedTuple):
    schema: str
    table: str
    column: str | None
    """None for the table's primary key."""


@dataclass(frozen=True)
class Column:
    name: str
    type: SqlType
    nullable: bool = True
    place: Place | None = None
    """Where it is named: in the schema for a table's column, and in the query for a result's."""
    hidden: bool = False
    """`*` leaves it out, as with SQLite's `rowid`."""
    has_default: bool = False
    is_key: bool = False
    """It is the primary key, or a part of it."""
    references: ForeignKey | None = None


@dataclass(frozen=True)
class Table:
    """Or a view."""

    schema: str
    """Such as `public`, or `main` in SQLite."""
    name: str
    columns: tuple[Column, ...] = field(compare=False)
    is_view: bool = field(default=False, compare=False)
    place: Place | None = field(default=None, compare=False)
    is_open: bool = field(default=False, compare=False)
    """It may have columns that are not listed, as the database's own tables do."""


@dataclass(frozen=True)
class ParameterUse:
    """A parameter that is compared with a value of a known type, or stored in a column."""

    number: int
    type: SqlType
    meets: str
    """In words, such as "the column 'day'"."""
    needs_value: bool = False
    """It is stored in a column that cannot be null."""


@dataclass(frozen=True)
class Mention:
    """A name in a query, and what it stands for in the schema."""

    place: Place
    target: Table | Column


@dataclass
class CheckedQuery:
    """Whole only if it has no errors."""

    problems: list[Problem] = field(default_factory=list)
    tables: dict[Table, Place] = field(default_factory=dict)
    """All that the query itself names, each where it first does. Not those behind a view, nor the names of a WITH."""
    functions: dict[str, Place] = field(default_factory=dict)
    """Those that it calls, in lower case and without their schema."""
    writes: Place | None = None
    """The word that changes data, at any depth."""
    columns: list[Column] | None = None
    """None for a write without RETURNING."""
    columns_known: bool = True
    """False if the result has columns that only the database can tell."""
    parameters: list[ParameterUse] = field(default_factory=list)
    mentions: list[Mention] = field(default_factory=list)

    @property
    def errors(self) -> list[Problem]:
        return [problem for problem in self.problems if problem.is_error]


class Schema(ABC):
    dialect: Dialect
    problems: list[Problem]

    @property
    @abstractmethod
    def tables(self) -> list[Table]:
        """In the order of their creation."""

    @abstractmethod
    def find(self, name: str, schema: str | None = None) -> Table | None:
        """By a name without quotes. SQLite ignores its case, and PostgreSQL does not."""

    @abstractmethod
    def scan(self, query: str) -> list[Token]:
        """Without its comments. Empty if a quote is left open."""

    @abstractmethod
    def check(self, query: str, parameters: Mapping[int, Value] | None = None) -> CheckedQuery:
        """Parameters are written `$1`, `$2` and so on, in both dialects. Any thread may call it."""
