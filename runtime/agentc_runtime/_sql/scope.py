"""The names that a part of a query can see."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from agentc_runtime._sql.model import Column, Table


@dataclass(frozen=True)
class Slot:
    """A column, as one mention of its table offers it."""

    column: Column
    owner: str
    origin: Column | None = None
    """As the schema has it."""
    identity: object = field(default_factory=object)

    def with_nullable(self, nullable: bool) -> "Slot":
        return replace(self, column=replace(self.column, nullable=nullable))


@dataclass(frozen=True)
class Relation:
    name: str
    slots: tuple[Slot, ...]
    is_open: bool = False
    table: Table | None = None


@dataclass(frozen=True)
class Rows:
    """The result of a query."""

    columns: Sequence[Column]
    is_open: bool = False


@dataclass(frozen=True)
class Names:
    """What a FROM brings."""

    relations: tuple[Relation, ...] = ()
    slots: tuple[Slot, ...] = ()
    """Those that need no table's name. A column of USING is here once."""
    is_open: bool = False

    @classmethod
    def of(cls, relation: Relation) -> "Names":
        return cls((relation,), relation.slots, relation.is_open)

    def __add__(self, other: "Names") -> "Names":
        return Names(self.relations + other.relations, self.slots + other.slots, self.is_open or other.is_open)

    def changed(self, change: Callable[[Slot], Slot]) -> "Names":
        relations = tuple(replace(each, slots=tuple(map(change, each.slots))) for each in self.relations)
        return Names(relations, tuple(map(change, self.slots)), self.is_open)

    def nullable(self) -> "Names":
        return self.changed(lambda slot: slot.with_nullable(True))


@dataclass(frozen=True)
class Scope:
    names: Names = Names()
    outer: "Scope | None" = None
    common_tables: dict[str, Rows] = field(default_factory=dict)
    aliases: frozenset[str] = frozenset()
    """The names that the select list gives."""
    is_grouped: bool = False
    """Each aggregate sees at least one row."""

    def inner(self, names: Names) -> "Scope":
        return Scope(names, self, self.common_tables)

    def levels(self) -> Iterator["Scope"]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.outer
