"""What the language declares for a place in a file. It all comes from the sections that the loader reads by."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, TypeAlias, Union, get_args, get_origin

from agentc_compiler.spec.agent import AgentSpec
from agentc_compiler.spec.field import TypeOrFields
from agentc_compiler.spec.module import ModuleSpec, SharedSpec
from agentc_compiler.spec.reading.sections import Entries, Section, declared_keys
from agentc_compiler.spec.reading.values import Reader
from agentc_compiler.spec.workflow import WorkflowSpec, is_workflow
from agentc_compiler.syntax.nodes import Mapping, Node, Scalar, Sequence


@dataclass(frozen=True)
class Key:
    section: type[Section]
    name: str

    @property
    def description(self) -> str:
        return declared_keys(self.section)[self.name][1].description or ""

    @property
    def forms(self) -> "list[Form]":
        """The ways in which its value can be written, the most usual first."""
        return _forms_of_key(self)


@dataclass(frozen=True)
class Group:
    """Fixed keys."""

    section: type[Section]


@dataclass(frozen=True)
class Named:
    """Keys that the author chooses."""

    section: type[Section]
    """Of each one's value."""


@dataclass(frozen=True)
class Listed:
    item: "tuple[Form, ...]"


@dataclass(frozen=True)
class Leaf:
    """A value whose parts, if it has any, are not declared."""

    key: Key
    reader: Reader


Form: TypeAlias = Group | Named | Listed | Leaf


@dataclass(frozen=True)
class Place:
    """A value in a file."""

    node: Node
    forms: list[Form]
    parent: "Place | None" = None
    name: Scalar | None = None
    """The key that it stands under, as it is written. None for an item of a list."""
    key: Key | None = None
    """That key's declaration, unless the author chose the name."""

    def children(self) -> "Iterator[Place]":
        if isinstance(self.node, Sequence):
            forms = [each for form in self.forms if isinstance(form, Listed) for each in form.item]
            yield from (Place(item, forms, self) for item in self.node.items)
        elif isinstance(self.node, Mapping):
            sections = self.sections()
            named = [each for form in self.forms if isinstance(form, Named) for each in section_forms(form.section)]
            for name, value in self.node.values.items():
                key = next((Key(section, name) for section in sections if name in declared_keys(section)), None)
                yield Place(value, key.forms if key else named, self, self.node.keys[name], key)

    def sections(self) -> list[type[Section]]:
        """The groups of keys that it can be: those that know the most of the keys that it has."""
        written = self.node.keys.keys() if isinstance(self.node, Mapping) else set()
        known = {f.section: len(written & declared_keys(f.section).keys()) for f in self.forms if isinstance(f, Group)}
        return [section for section, count in known.items() if count == max(known.values())]

    def within(self) -> "Iterator[Place]":
        """Itself, and all that it holds."""
        yield self
        for child in self.children():
            yield from child.within()

    def outwards(self) -> "Iterator[Place]":
        """Itself, and all that hold it."""
        yield self
        if self.parent:
            yield from self.parent.outwards()


def top_of(root: Node, *, shared: bool) -> Place:
    """A spec that has no steps yet may still become a workflow."""
    sections: list[type[ModuleSpec]] = [WorkflowSpec] if is_workflow(root) else [AgentSpec, WorkflowSpec]
    return Place(root, [Group(section) for section in ([SharedSpec] if shared else sections)])


def section_forms(section: type[Section]) -> list[Form]:
    if section.is_bare:
        return [form for name in declared_keys(section) for form in Key(section, name).forms]
    bare = Key(section, section.shorthand[0]).forms if section.shorthand else []
    return [*bare, *(Key(section, "fields").forms if issubclass(section, TypeOrFields) else [Group(section)])]


@cache
def _forms_of_key(key: Key) -> list[Form]:
    return _forms(declared_keys(key.section)[key.name][1].rebuild_annotation(), key)


def _forms(annotation: object, key: Key) -> list[Form]:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin in (Union, UnionType):
        return _forms(next(member for member in arguments if member is not NoneType), key)
    if origin is Entries:
        return [Named(arguments[0])]
    if origin is Annotated and isinstance(reader := arguments[1], Reader):
        forms: list[Form] = [Leaf(key, reader), *(form for each in reader.or_sections for form in _forms(each, key))]
        forms += [Named(reader.or_entries)] if reader.or_entries else []
        types = reader.json_schema.get("type")
        return [*forms, Listed(tuple(forms))] if "array" in (types if isinstance(types, list) else [types]) else forms
    if origin is Annotated:  # A list, or its only item.
        item = _forms(get_args(arguments[0])[0], key)
        return [*item, Listed(tuple(item))]
    assert isinstance(annotation, type) and issubclass(annotation, Section)
    return section_forms(annotation)
