"""Walks an old and a new type side by side."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from agentc_commands.diff.changes import quote
from agentc_commands.diff.places import Place, Places
from agentc_compiler.ir.agent import Module
from agentc_compiler.ir.types import Field, ListOf, MapOf, Named, ObjectDefinition, Type, alternatives


@dataclass(frozen=True)
class Edge:
    """A type at the edge of a run, in both versions."""

    whole: str
    """Such as `the output`."""
    part: str
    """Such as `the output field {}`."""
    old_module: Module
    new_module: Module
    old: Type
    new: Type
    place: Place
    places: Places

    def name(self, path: str) -> str:
        return self.part.replace("{}", quote(path.lstrip(".")), 1) if path else self.whole


@dataclass(frozen=True)
class Values:
    """What may stand in one position."""

    path: str
    place: Place
    old: tuple[Type, ...]
    new: tuple[Type, ...]
    matched: dict[Type, Type]
    """For an old list, map or object, the new one that takes its place. Their contents are further pairs."""
    fields: tuple[Field, Field] | None


@dataclass(frozen=True)
class Objects:
    path: str
    place: Place
    old: ObjectDefinition
    new: ObjectDefinition

    def only_old(self) -> list[Field]:
        return [field for field in self.old.fields if field.name not in {other.name for other in self.new.fields}]

    def only_new(self) -> list[Field]:
        return [field for field in self.new.fields if field.name not in {other.name for other in self.old.fields}]


def pairs(edge: Edge) -> Iterator[Values | Objects]:
    """Each pair of objects comes once, by its shortest path, so types may contain themselves."""
    old_table, new_table = edge.old_module.types, edge.new_module.types
    pending: deque[tuple[str, Place, Type, Type, tuple[Field, Field] | None]] = deque()
    pending.append(("", edge.place, edge.old, edge.new, None))
    seen: set[tuple[Type, Type]] = set()
    while pending:
        path, place, old_type, new_type, fields = pending.popleft()
        olds, news = alternatives(old_type, old_table), alternatives(new_type, new_table)
        matched = _matched(olds, news)
        yield Values(path, place, olds, news, matched, fields)
        for pair in matched.items():
            match pair:
                case (ListOf(old), ListOf(new)) | (MapOf(old), MapOf(new)):
                    # Only an alias can lead back here without passing an object.
                    if (old, new) not in seen or not _has_alias(old, edge.old_module):
                        seen |= {(old, new)} if _has_alias(old, edge.old_module) else set()
                        pending.append((f"{path}[]", place, old, new, None))
                case (Named(old_name), Named(new_name)) if pair not in seen:
                    seen.add(pair)
                    before, after = old_table[old_name], new_table[new_name]
                    assert isinstance(before, ObjectDefinition) and isinstance(after, ObjectDefinition)
                    home = (after.spec_name and edge.places.type(edge.new_module, after.spec_name)) or place
                    is_member = sum(isinstance(each, Named) for each in news) > 1
                    inner = f"{path}.{after.spec_name or after.name}" if is_member else path
                    yield Objects(inner, home, before, after)
                    known = {field.name: field for field in before.fields}
                    for field in after.fields:
                        if was := known.get(field.name):
                            where = home.field(field.name)
                            pending.append((f"{inner}.{field.name}", where, was.type, field.type, (was, field)))


def _has_alias(type_: Type, module: Module) -> bool:
    members = getattr(type_, "members", [type_])
    return any(isinstance(m, Named) and not isinstance(module.types[m.name], ObjectDefinition) for m in members)


def _matched(olds: tuple[Type, ...], news: tuple[Type, ...]) -> dict[Type, Type]:
    matched: dict[Type, Type] = {}
    for kind in (ListOf, MapOf, Named):
        before, after = ([each for each in side if isinstance(each, kind)] for side in (olds, news))
        matched |= {each: each for each in before if each in after}
        gone, come = [each for each in before if each not in after], [each for each in after if each not in before]
        if len(gone) == len(come) == 1:
            matched[gone[0]] = come[0]
    return matched
