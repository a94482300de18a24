"""The headers, query and body of a request."""

import re
from dataclasses import replace

from agentc_compiler.check.scopes import Scopes, without_records
from agentc_compiler.expressions import compile_value
from agentc_compiler.expressions.lint.placeholders import check_placeholders
from agentc_compiler.ir.address import Pairs
from agentc_compiler.ir.templates import Compiled
from agentc_compiler.ir.types import ListOf, Type, describe
from agentc_compiler.python.literals import literal
from agentc_compiler.spec.codes import INVALID_VALUE, NOT_FILLED_IN
from agentc_compiler.syntax.codes import DUPLICATE_KEY
from agentc_compiler.syntax.nodes import Mapping, Node, Scalar, Sequence
from agentc_compiler.tool_kinds.http.implementation import JsonTemplate
from agentc_compiler.types import kinds

HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_SET_BY_THE_CONNECTION = ("host", "content-length", "transfer-encoding", "connection", "upgrade")


def check_headers(pairs: Mapping | None, scopes: Scopes, **names: Type) -> Pairs:
    """What has a mistake is reported and left out."""
    headers: dict[str, tuple[str, Compiled]] = {}
    for name, node in pairs.values.items() if pairs else ():
        assert pairs
        span, report = pairs.keys[name].span, scopes.report
        if not HEADER_NAME.fullmatch(name):
            report.error(INVALID_VALUE, span, f"'{name}' cannot be a header's name", "write one such as X-Shop-Id")
        elif name.lower() in _SET_BY_THE_CONNECTION:
            report.error(INVALID_VALUE, span, f"'{name}' follows from the address and the body", "remove it")
        elif name.lower() in headers:
            report.error(DUPLICATE_KEY, span, f"the header '{name}' is given twice", "keep one of the two")
        elif not isinstance(node, Scalar) or node.value is None:
            report.error(INVALID_VALUE, node.span, f"the header '{name}' takes text", "write its value in quotes")
        elif compiled := scopes.outgoing(node, **names):
            headers[name.lower()] = name, compiled
    return tuple(headers.values())


def check_fields(pairs: Mapping | None, scopes: Scopes, **names: Type) -> Pairs:
    """Of a query or a form, where a list repeats its key."""
    fields = []
    _refuse_template_names(pairs, scopes)
    for name, node in pairs.values.items() if pairs else ():
        for item in node.items if isinstance(node, Sequence) else [node]:
            if not isinstance(item, Scalar) or item.value is None:
                help = "write text or a template; to send JSON, write {{ VALUE | tojson }}"
                scopes.report.error(INVALID_VALUE, item.span, f"'{name}' takes a value or a list of values", help)
            elif found := _value(item, scopes, names):
                _refuse_structure(item, found[1], scopes)
                fields.append((name, found[0]))
    return tuple(fields)


def check_json(node: Node, scopes: Scopes, **names: Type) -> JsonTemplate:
    if isinstance(node, Mapping):
        _refuse_template_names(node, scopes)
        return {name: check_json(value, scopes, **names) for name, value in node.values.items()}
    if isinstance(node, Sequence):
        return [check_json(item, scopes, **names) for item in node.items]
    if not isinstance(node.value, str):
        return Compiled(node.text, f"return {literal(node.value)}", frozenset(), node.span)
    found = _value(node, scopes, names)
    return found[0] if found else []


def _refuse_template_names(pairs: Mapping | None, scopes: Scopes) -> None:
    for name, key in pairs.keys.items() if pairs else ():
        if "{{" in name or "{%" in name:
            message, help = "only values are filled in, not their names", "write the name out"
            scopes.report.error(NOT_FILLED_IN, key.span, message, help)


def _value(text: Scalar, scopes: Scopes, names: dict[str, Type]) -> tuple[Compiled, Type] | None:
    scope = replace(scopes.scope(names), reader="service")
    check_placeholders(text, without_records(scope), scopes.report)
    return compile_value(text, scope, scopes.report)


def _refuse_structure(text: Scalar, type_: Type, scopes: Scopes) -> None:
    table = scopes.scope({}).table
    members = kinds.members(type_, table)
    items = [item for member in members if isinstance(member, ListOf) for item in kinds.members(member.item, table)]
    found = {*map(kinds.kind, items), *map(kinds.kind, members)}
    if found & {"object", "map"} or any(isinstance(item, ListOf) for item in items):
        message = f"a query or a form cannot hold a value of type {describe(type_, table)}"
        scopes.report.error(INVALID_VALUE, text.span, message, "send its fields one by one, or add '| tojson'")
