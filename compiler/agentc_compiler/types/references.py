"""The calls to make wherever a name is resolved or defined, so that an editor can follow it. A build skips them."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

from agentc_compiler.diagnostics import Report
from agentc_compiler.diagnostics.references import Kind, Reference
from agentc_compiler.diagnostics.source import Span
from agentc_compiler.ir.types import (
    JSON,
    Field,
    ListOf,
    MapOf,
    Named,
    Type,
    TypeTable,
    alternatives,
    describe,
    reachable,
)
from agentc_compiler.syntax.nodes import Mapping, Node, Scalar, Sequence
from agentc_compiler.types import kinds

Where: TypeAlias = Span | Callable[[], Span]
"""A function, where working the span out would slow a build."""


def record(
    report: Report,
    kind: Kind,
    name: str,
    use: Where,
    definition: Where | None,
    typed: tuple[Type, TypeTable] | None = None,
    description: str | None = None,
) -> None:
    if report.references is not None:
        defined = _span(definition) if definition else None
        words = describe(*typed) if typed else None
        report.references.append(Reference(kind, name, _span(use), defined, words, description))


def record_field(report: Report, use: Where, field: Field, table: TypeTable) -> None:
    record(report, "field", field.name, use, field.span, (field.type, table), field.description)


def record_type(report: Report, name: str, use: Where, table: TypeTable) -> None:
    """If it is the name of one."""
    for definition in table.values() if report.references is not None else ():
        if definition.spec_name == name and definition.span:
            record(report, "type", name, use, definition.span, (Named(definition.name), table))


def record_names(report: Report, group: Mapping | None, fields: Iterable[Field], table: TypeTable) -> None:
    """Of the keys that name these fields."""
    for field in fields if group and report.references is not None else ():
        if group and field.name in group.keys:
            record_field(report, group.keys[field.name].span, field, table)


def record_value(report: Report, node: Node, type_: Type, table: TypeTable) -> None:
    """Of the names at any depth of a value that is written out."""
    if report.references is None or isinstance(node, Scalar):
        return
    options = alternatives(type_, table)
    if isinstance(node, Sequence):
        for option in options:
            for item in node.items:
                if isinstance(option, ListOf):
                    record_value(report, item, option.item, table)
        return
    for option in options:
        fields = kinds.fields(option, table)
        if isinstance(option, MapOf):
            for value in node.values.values():
                record_value(report, value, option.value, table)
        elif len(options) == 1 or node.keys.keys() <= fields.keys():
            record_names(report, node, fields.values(), table)
            for name in node.keys.keys() & fields.keys():
                record_value(report, node.values[name], fields[name].type, table)


def record_passed(report: Report, given: tuple[Type, TypeTable], wanted: tuple[Type, TypeTable]) -> None:
    """Where a value goes to a place of another type, its fields are matched by their names."""
    pending, seen = [(given[0], wanted[0])] if report.references is not None else [], set()
    while pending:
        if (pair := pending.pop()) in seen:
            continue
        seen.add(pair)
        for one in alternatives(pair[0], given[1]):
            for other in alternatives(pair[1], wanted[1]):
                match one, other:
                    case (ListOf(inner), ListOf(needed)) | (MapOf(inner), MapOf(needed)):
                        pending.append((inner, needed))
                    case _ if other == JSON:
                        record_fixed(report, one, given[1], "is passed on as JSON, where nothing says who reads it")
                    case Named(), Named() if other == one or one not in alternatives(pair[1], wanted[1]):
                        own, fields = kinds.fields(one, given[1]), kinds.fields(other, wanted[1])
                        for name in own.keys() & fields.keys():
                            record_alike(report, own[name], fields[name], given[1])
                            pending.append((own[name].type, fields[name].type))


def record_alike(report: Report, field: Field, other: Field, table: TypeTable) -> None:
    """The two have to keep one name. `table` is the first one's."""
    if report.references is None or field.span == other.span:
        return
    if field.span and other.span:
        record(report, "field", field.name, field.span, other.span, (field.type, table), field.description)
    else:
        fix_names(report, [field, other], "has to match a name that no spec declares")


def record_fixed(report: Report, type_: Type, table: TypeTable, reason: str) -> None:
    """Something outside the specs knows the fields, at any depth, by their names."""
    for part in reachable([type_], table) if report.references is not None else ():
        fix_names(report, kinds.fields(part, table).values(), reason)


def fix_names(report: Report, fields: Iterable[Field], reason: str) -> None:
    """`reason` is a sentence without its subject, which is the name."""
    if report.references is not None:
        report.references += (Reference("field", f.name, f.span, f.span, fixed=reason) for f in fields if f.span)


@contextmanager
def unwritten(report: Report, span: Span) -> Iterator[None]:
    """For an expression that the compiler makes up, and whose mistakes it shows at this place."""
    before = len(report.references or ())
    try:
        yield
    finally:
        if found := report.references:
            found[before:] = (each for each in found[before:] if not span.holds(each.span))


def _span(where: Where) -> Span:
    return where if isinstance(where, Span) else where()
