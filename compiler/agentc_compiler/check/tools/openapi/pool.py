"""Gives the operations of one document the same classes, where their types are the same."""

from collections.abc import Callable
from dataclasses import replace

from agentc_compiler.check.definitions import Definitions
from agentc_compiler.ir.types import AliasDefinition, Definition, ListOf, MapOf, Named, Type, TypeTable, Union


class TypePool:
    def __init__(self, definitions: Definitions) -> None:
        self._definitions = definitions
        self._numbers: dict[str, int] = {}
        """One for each distinct definition."""
        self._names: dict[tuple[str, frozenset[int]], str] = {}
        """By the name that a type would like, and the definitions that it is made of."""

    def adopt(self, table: TypeTable, root: str) -> Named:
        """Adds the types that one schema was given in a table of its own."""
        numbers = {name: self._numbers.setdefault(repr(table[name]), len(self._numbers)) for name in table}
        mentions = {name: _mentions(definition) for name, definition in table.items()}
        names = {}
        for name in table:
            key = name, frozenset(numbers[part] for part in _closure(name, mentions))
            if key not in self._names:
                self._names[key] = self._definitions.reserve(name)
            names[name] = self._names[key]
        for name, definition in table.items():
            if names[name] not in self._definitions.table:
                self._definitions.define(replace(_rewritten(definition, names.__getitem__), name=names[name]))
        return Named(names[root])


def _closure(name: str, mentions: dict[str, set[str]]) -> set[str]:
    found, pending = {name}, [name]
    while pending:
        fresh = mentions[pending.pop()] - found
        found |= fresh
        pending += fresh
    return found


def _mentions(definition: Definition) -> set[str]:
    found: dict[str, str] = {}
    _rewritten(definition, lambda name: found.setdefault(name, name))
    return set(found)


def _rewritten(definition: Definition, rename: Callable[[str], str]) -> Definition:
    def renamed(type_: Type) -> Type:
        match type_:
            case Named(name):
                return Named(rename(name))
            case ListOf(item, constraints):
                return ListOf(renamed(item), constraints)
            case MapOf(value):
                return MapOf(renamed(value))
            case Union(members):
                return Union(tuple(map(renamed, members)))
        return type_

    if isinstance(definition, AliasDefinition):
        return replace(definition, type=renamed(definition.type))
    return replace(definition, fields=tuple(replace(field, type=renamed(field.type)) for field in definition.fields))
