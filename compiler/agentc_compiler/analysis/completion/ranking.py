"""Which of a section's keys can still be added to a group, and which of them is likeliest."""

from collections.abc import Collection, Mapping, Set

from agentc_compiler.analysis.completion.cursor import Cursor
from agentc_compiler.analysis.keys import Key
from agentc_compiler.check.spec_tests import OF_WORKFLOWS
from agentc_compiler.spec.field import FieldSpec
from agentc_compiler.spec.kind import kinds_in
from agentc_compiler.spec.reading.sections import Section, declared_keys
from agentc_compiler.spec.steps import COMPANIONS, KINDS, StepSpec
from agentc_compiler.spec.tests import TestSpec
from agentc_compiler.spec.tool import ToolSpec
from agentc_compiler.spec.workflow import WorkflowSpec
from agentc_compiler.tool_kinds.registry import ToolKeys

Rank = tuple[int, int]
"""The lower, the likelier."""

_USUAL = ("id", "description", "model", "instructions", "type", "params", "input", "output", "tools", "agents", "steps")


def keys_to_add(section: type[Section], cursor: Cursor) -> list[tuple[Rank, Key]]:
    written = cursor.sibling_names
    kinds, companions = _kinds_and_companions(section)
    chosen = written.intersection(kinds)
    excluded = {name for group in section.exclusive if not written.isdisjoint(group) for name in group}
    excluded |= written | _out_of_place(section, cursor)
    for name, goes_with in companions.items():
        if chosen and chosen.isdisjoint(goes_with):
            excluded.add(name)
        if name in written:
            excluded |= {*kinds} - {*goes_with}

    def rank(name: str) -> Rank:
        if name in section.required:
            return 0, 0
        if name in companions and len(companions[name]) < len(kinds) / 2:  # It is particular to a few kinds.
            return (0 if chosen else 4), 0
        return (1, _USUAL.index(name)) if name in _USUAL else (2 if name in kinds else 3, 0)

    return [(rank(name), Key(section, name)) for name in declared_keys(section) if name not in excluded]


def _kinds_and_companions(section: type[Section]) -> tuple[Collection[str], Mapping[str, Collection[str]]]:
    """The keys that choose a kind, and those that go only with some kinds."""
    if section is StepSpec:
        return KINDS, COMPANIONS
    if section is not ToolSpec:
        return (), {}
    kinds = kinds_in(ToolKeys)
    companions = {name: [kind.kind()] for kind in kinds for name in kind.companions()}
    for name in {name for kind in kinds for name in kind.decides}:
        companions[name] = [kind.kind() for kind in kinds if name not in kind.decides]
    return [kind.kind() for kind in kinds], companions


def _out_of_place(section: type[Section], cursor: Cursor) -> Set[str]:
    """Keys that only some of a section's places take."""
    if issubclass(section, TestSpec) and cursor.top.sections() != [WorkflowSpec]:
        return OF_WORKFLOWS
    parent = cursor.place.parent
    if section is FieldSpec and not (parent and parent.key and parent.key.name == "deps"):
        return {"env", "python"}
    return set()
