"""The checks on types that need all of them to be known."""

import re
from dataclasses import dataclass

from pydantic import JsonValue

from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.diagnostics.source import Span
from agentc_compiler.diagnostics.wording import suggestion
from agentc_compiler.ir.json_schema import json_schema
from agentc_compiler.ir.types import (
    JSON,
    NULL,
    UNKNOWN,
    Definition,
    JsonObject,
    Kind,
    ListOf,
    MapOf,
    Named,
    ObjectDefinition,
    Primitive,
    Type,
    TypeTable,
    Union,
    alternatives,
    describe,
    reachable,
)
from agentc_compiler.spec.field import FieldSpec
from agentc_compiler.syntax.nodes import Node, Scalar, Sequence
from agentc_compiler.syntax.yaml import plain_value
from agentc_compiler.types import codes
from agentc_compiler.types.mismatch import mismatch
from agentc_compiler.types.references import record_value
from agentc_compiler.types.unions import UnionChecker

_HOMES: dict[Kind, str] = {"file": "input", "secret": "deps"}
_OTHER_WORDS = {"yes": "true", "on": "true", "no": "false", "off": "false", "none": "null"}


@dataclass(frozen=True)
class TypeUse:
    type: Type
    spec: FieldSpec
    span: Span
    check_unions: bool = True


def check_uses(uses: list[TypeUse], table: TypeTable, report: Report) -> None:
    unions = UnionChecker(table)
    for use in uses:
        for first, second in unions.confusable(use.type) if use.check_unions else ():
            _report_confusable(first, second, use.span, table, report)
            break
        if use.spec.default:
            _check_value("default", use.spec.default, use.type, table, report)
        for example in use.spec.examples or ():
            _check_value("example", example, use.type, table, report)


def check_places(uses: list[TypeUse], key: str, table: TypeTable, report: Report) -> None:
    """Some types have a meaning under one key only."""
    for use in uses:
        for kind, home in _HOMES.items():
            if key != home and use.spec.fields is None and Primitive(kind) in reachable([use.type], table):
                message = f"a {kind} can stand only under '{home}', not under '{key}'"
                report.error(codes.MISPLACED_TYPE, use.span, message, f"move it to '{home}', or use another type")


def _report_confusable(first: Type, second: Type, span: Span, table: TypeTable, report: Report) -> None:
    message = f"a value of {describe(first, table)} cannot always be told from one of {describe(second, table)}"
    objects = isinstance(first, Named) and isinstance(second, Named)
    help = "give each a field with a value of its own, such as 'kind: [card]'" if objects else "keep one of the two"
    report.error(codes.AMBIGUOUS_UNION, span, message, help)


def _check_value(what: str, value: Node, type_: Type, table: TypeTable, report: Report) -> None:
    if UNKNOWN in reachable([type_], table):
        return
    record_value(report, value, type_, table)
    schema = json_schema(type_, table)
    try:
        reason = mismatch(schema, _as_judged(value, type_, table))
    except Mistake as mistake:
        report.add(mistake.diagnostic)
        return
    if reason:
        help = _fix(value, schema) if isinstance(value, Scalar) else None
        message = f"the {what} does not fit: {reason}"
        report.error(codes.INVALID_DEFAULT, value.span, message, help or f"change the {what}, or the definition")
    elif isinstance(value, Scalar) and (value.text, value.style) == ("None", "plain") and not mismatch(schema, None):
        message = "this is the text 'None', not the absence of a value"
        report.warning(codes.INVALID_DEFAULT, value.span, message, "write null, or put the word in quotes")


def _fix(value: Scalar, schema: JsonObject) -> str | None:
    if value.value is None:
        return "give a value, or write 'optional: true' for a field that may have none"
    if not mismatch(schema, value.text):
        return "put it in quotes, to make it text"
    word = _OTHER_WORDS.get(value.text.lower(), value.text)
    if not mismatch(schema, plain_value(word)):
        return f"write {word}, without quotes"
    allowed = schema.get("enum")
    return suggestion(value.text, map(str, allowed)) if isinstance(allowed, list) else None


def _as_judged(value: Node, type_: Type, table: TypeTable) -> JsonValue:
    """The value with quoted decimals as numbers, which bounds apply to. Raises `Mistake`."""
    options = [option for option in alternatives(type_, table) if option != NULL]
    kinds = {option.kind for option in options if isinstance(option, Primitive)}
    if isinstance(value, Scalar):
        if value.value is not None and (special := sorted(kinds & _HOMES.keys())):
            secret = "secret" in special
            span, help = (value.span.masked(), "write 'env: NAME' instead") if secret else (value.span, "remove it")
            raise Mistake(codes.INVALID_DEFAULT, span, f"a {special[0]} cannot be written in a spec", help)
        if kinds & {"date", "datetime"} and value.text.startswith("0000-"):
            raise Mistake(codes.INVALID_DEFAULT, value.span, "there is no year 0000", "start from 0001-01-01")
        is_decimal = kinds == {"decimal"} and len(options) == 1 and re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", value.text)
        return plain_value(value.text) if is_decimal else value.value
    if isinstance(value, Sequence):
        item = next((option.item for option in options if isinstance(option, ListOf)), JSON)
        return [_as_judged(each, item, table) for each in value.items]
    definitions = [table[option.name] for option in options if isinstance(option, Named)]
    fields = {f.name: f.type for d in definitions if isinstance(d, ObjectDefinition) for f in d.fields}
    other = next((option.value for option in options if isinstance(option, MapOf)), JSON)
    return {name: _as_judged(each, fields.get(name, other), table) for name, each in value.values.items()}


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
