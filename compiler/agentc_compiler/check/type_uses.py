"""The checks on types that need all of them to be known."""

from dataclasses import dataclass

from agentc_compiler.check import codes
from agentc_compiler.check.schemas import mismatch
from agentc_compiler.check.unions import Unions
from agentc_compiler.diagnostics import Report
from agentc_compiler.ir.json_schema import json_schema
from agentc_compiler.ir.types import (
    UNKNOWN,
    Definition,
    ListOf,
    Named,
    ObjectDefinition,
    Type,
    TypeTable,
    Union,
    describe,
    reachable,
)
from agentc_compiler.load.field_spec import FieldSpec
from agentc_compiler.nodes import Node, Scalar
from agentc_compiler.source import Span


@dataclass(frozen=True)
class TypeUse:
    type: Type
    spec: FieldSpec
    span: Span
    check_unions: bool = True


def check_uses(uses: list[TypeUse], table: TypeTable, report: Report) -> None:
    unions = Unions(table)
    for use in uses:
        for first, second in unions.confusable(use.type) if use.check_unions else ():
            _report_confusable(first, second, use.span, table, report)
            break
        if use.spec.default:
            _check_value("default", use.spec.default, use.type, table, report)
        for example in use.spec.examples or ():
            _check_value("example", example, use.type, table, report)


def _report_confusable(first: Type, second: Type, span: Span, table: TypeTable, report: Report) -> None:
    message = f"a value of {describe(first, table)} cannot always be told from one of {describe(second, table)}"
    objects = isinstance(first, Named) and isinstance(second, Named)
    help = "give each a field with a value of its own, such as 'kind: [card]'" if objects else "keep one of the two"
    report.error(codes.AMBIGUOUS_UNION, span, message, help)


def _check_value(what: str, value: Node, type_: Type, table: TypeTable, report: Report) -> None:
    if UNKNOWN in reachable([type_], table):
        return
    if reason := mismatch(json_schema(type_, table), value.plain()):
        is_text = isinstance(value, Scalar) and not mismatch(json_schema(type_, table), value.text)
        help = "put it in quotes, to make it text" if is_text else f"change the {what}, or the definition"
        report.error(codes.INVALID_DEFAULT, value.span, f"the {what} does not fit: {reason}", help)


def endless_types(table: TypeTable) -> set[str]:
    """The types that no value fits, because each value would have to hold another."""
    finite: set[str] = set()

    def is_finite(type_: Type) -> bool:
        if isinstance(type_, Union):
            return any(map(is_finite, type_.members))
        if isinstance(type_, ListOf):
            return not type_.constraints.min_length or is_finite(type_.item)
        return not isinstance(type_, Named) or type_.name in finite

    def needs(definition: Definition) -> list[Type]:
        return [f.type for f in definition.fields] if isinstance(definition, ObjectDefinition) else [definition.type]

    while found := {n for n, d in table.items() if n not in finite and all(map(is_finite, needs(d)))}:
        finite |= found
    # A type that only holds an endless one is not at fault.
    return {name for name in table.keys() - finite if Named(name) in reachable(needs(table[name]), table)}
