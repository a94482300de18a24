"""The types of an output that is still being written: every field is optional, and nothing is constrained."""

from collections.abc import Iterable

from agentc_compiler.ir.types import (
    NULL,
    STRING,
    AliasDefinition,
    Definition,
    Field,
    ListOf,
    MapOf,
    Named,
    ObjectDefinition,
    Primitive,
    Type,
    TypeTable,
    Union,
    reachable,
    union,
)
from agentc_compiler.python.names import free_name


class PartialTypes:
    """`PartialX` for `Output` and for each type `X` in it. A name that is taken stays with its owner."""

    def __init__(self, table: TypeTable, reserved: Iterable[str], output: Type) -> None:
        self._table = table
        self._names: dict[str, str] = {}
        used, taken = reachable([Named("Output"), output], table), {*table, *reserved}
        for name in dict.fromkeys(["Output", *table]):
            if name == "Output" or (Named(name) in used and not self._is_scalar_alias(name)):
                self._names[name] = free_name(f"Partial{name}", taken)
                taken.add(self._names[name])

    def definitions(self) -> dict[str, Definition]:
        return {partial: self._definition(partial, self._table[name]) for name, partial in self._names.items()}

    def of(self, type_: Type) -> Type:
        match type_:
            case Primitive("url" | "email"):
                return STRING
            case Primitive(kind):
                return Primitive(kind)
            case ListOf(item):
                return ListOf(self.of(item))
            case MapOf(value):
                return MapOf(self.of(value))
            case Union(members):
                return union(*map(self.of, members))
            case Named(name) if name in self._names:
                return Named(self._names[name])
            case Named(name) if isinstance(alias := self._table[name], AliasDefinition):
                return self.of(alias.type)
            case _:
                return type_

    def _definition(self, name: str, whole: Definition) -> Definition:
        if isinstance(whole, AliasDefinition):
            return AliasDefinition(name, self.of(whole.type))
        fields = (Field(f.name, f.python_name, union(self.of(f.type), NULL), required=False) for f in whole.fields)
        return ObjectDefinition(name, tuple(fields), description=f"`{whole.name}` as far as it is written.")

    def _is_scalar_alias(self, name: str) -> bool:
        alias = self._table[name]
        return isinstance(alias, AliasDefinition) and isinstance(alias.type, Primitive)
