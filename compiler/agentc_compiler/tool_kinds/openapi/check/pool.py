"""Gives the operations of one document the same classes, where their types are the same."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_

from agentc_compiler.ir.types import AliasDefinition, Definition, Named, TypeTable, renamed
from agentc_compiler.types.definitions import Definitions


@dataclass
class PooledType:
    name: str
    """In the pool."""
    parts: int
    """A bit for each definition that it is made of."""


class TypePool:
    def __init__(self, definitions: Definitions) -> None:
        self._definitions = definitions
        self._numbers: dict[str, int] = {}
        """One for each distinct definition."""
        self._names: dict[tuple[str, int], str] = {}
        """By the name that a type would like, and the definitions that it is made of."""

    def add(self, table: TypeTable, root: str, pooled: dict[str, PooledType]) -> Named:
        """Adds the types of a table of their own. `pooled` keeps track of them, for a table that goes on growing."""
        fresh = {name: definition for name, definition in table.items() if name not in pooled}
        for name, definition in fresh.items():
            pooled[name] = PooledType(name, 1 << self._numbers.setdefault(repr(definition), len(self._numbers)))
        _spread({name: _mentions(definition) for name, definition in fresh.items()}, pooled)
        for name in fresh:
            if (key := (name, pooled[name].parts)) not in self._names:
                self._names[key] = self._definitions.reserve(name)
            pooled[name].name = self._names[key]
        for name, definition in fresh.items():
            if pooled[name].name not in self._definitions.table:
                rewritten = _rewritten(definition, lambda mentioned: pooled[mentioned].name)
                self._definitions.define(replace(rewritten, name=pooled[name].name))
        return Named(pooled[root].name)


def _spread(mentions: dict[str, set[str]], pooled: dict[str, PooledType]) -> None:
    """Gives each type the parts of those that it mentions. Going back and forth settles long chains quickly."""
    order, changed = [*mentions], True
    while changed:
        order.reverse()
        changed = False
        for name in order:
            parts = reduce(or_, (pooled[other].parts for other in mentions[name]), pooled[name].parts)
            changed |= parts != pooled[name].parts
            pooled[name].parts = parts


def _mentions(definition: Definition) -> set[str]:
    found: dict[str, str] = {}
    _rewritten(definition, lambda name: found.setdefault(name, name))
    return set(found)


def _rewritten(definition: Definition, rename: Callable[[str], str]) -> Definition:
    if isinstance(definition, AliasDefinition):
        return replace(definition, type=renamed(definition.type, rename))
    fields = tuple(replace(field, type=renamed(field.type, rename)) for field in definition.fields)
    return replace(definition, fields=fields)
