"""What a file holds: its top-level keys, what the author has named, and the steps."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

from agentc_compiler.analysis.keys import Place
from agentc_compiler.analysis.places import text_under
from agentc_compiler.diagnostics.source import Span
from agentc_compiler.spec.capability import BundleSpec
from agentc_compiler.spec.steps import KINDS, StepSpec
from agentc_compiler.syntax.nodes import Mapping, Scalar

PartKind: TypeAlias = Literal["key", "type", "field", "tool", "agent", "bundle", "step", "test"]
_KINDS: dict[str, PartKind] = {
    "types": "type",
    "tools": "tool",
    "toolsets": "tool",
    "agents": "agent",
    "cases": "step",
    "tests": "test",
    "evals": "test",
}


@dataclass(frozen=True)
class Part:
    name: str
    kind: PartKind
    name_span: Span
    span: Span
    """Holds the name, and all of the parts."""
    parts: "tuple[Part, ...]"


def parts_of(owner: Place) -> Iterator[Part]:
    for place in owner.children():
        if not (named := _named(place, owner)):
            yield from parts_of(place)
            continue
        name, kind, at = named
        parts = tuple(parts_of(place))
        spans = [at, place.node.span, *(part.span for part in parts)]
        yield Part(name, kind, at, at.file.span(min(s.start for s in spans), max(s.end for s in spans)), parts)


def _named(place: Place, owner: Place) -> tuple[str, PartKind, Span] | None:
    if place.name and place.name.text.strip():
        if owner.parent is None:
            return place.name.text, "key", place.name.span
        if place.key is None and place.forms:
            return place.name.text, _KINDS.get(owner.key.name if owner.key else "", "field"), place.name.span
    sections = place.sections()
    if not isinstance(node := place.node, Mapping) or not {StepSpec, BundleSpec} & {*sections}:
        return None
    if name := text_under(place, "id"):
        return name, "step" if StepSpec in sections else "bundle", node.values["id"].span
    for kind in KINDS if StepSpec in sections else ():
        if kind in node.keys:
            value = node.values[kind]
            words = " ".join(value.text.split())[:40] if isinstance(value, Scalar) else ""
            return f"{kind} {words}".strip(), "step", node.keys[kind].span
    return None
