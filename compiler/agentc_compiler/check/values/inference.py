"""Compiles a value whose type follows from how it is written."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from agentc_compiler.check.values.notation import ValueCompiler, refuse_secret, refuse_templates_as_names
from agentc_compiler.diagnostics.source import Span
from agentc_compiler.expressions.embedded import check_lone, lone_expression
from agentc_compiler.ir import types
from agentc_compiler.ir.types import UNKNOWN, Field, ListOf, Type
from agentc_compiler.python.literals import bracketed, literal, string_literal
from agentc_compiler.python.names import field_names
from agentc_compiler.syntax.nodes import Mapping, Node, Scalar
from agentc_compiler.types import kinds
from agentc_compiler.types.references import record_value

Define: TypeAlias = Callable[[tuple[str, ...], tuple[Field, ...]], Type]
"""Makes an object of these fields, for a path of fields."""
_PLAIN = {bool: types.BOOLEAN, int: types.INTEGER, float: types.NUMBER, type(None): types.NULL}


@dataclass
class _Shape:
    """All that the values at one place can be. The items of a list share one."""

    types: list[Type]
    fields: "dict[str, _Shape] | None" = None
    items: "_Shape | None" = None
    key: Span | None = None
    """The first that it stands under."""


def inferred(node: Node, compiler: ValueCompiler, define: Define) -> tuple[str, Type]:
    """The code gives plain data where the type has an object that is written out."""
    shape = _Shape([])
    code = _code(node, shape, compiler)
    type_ = _type(shape, (), define, compiler.scope.table)
    record_value(compiler.report, node, type_, compiler.scope.table)
    return code, type_


def _code(node: Node, shape: _Shape, compiler: ValueCompiler) -> str:
    with compiler.report.catching():
        if isinstance(node, Scalar):
            code, type_ = _scalar(node, compiler)
            shape.types.append(type_)
            return code
        if isinstance(node, Mapping):
            return _object(node, shape, compiler)
        items = shape.items = shape.items or _Shape([])
        return bracketed("[", [_code(item, items, compiler) for item in node.items], "]")
    shape.types.append(UNKNOWN)
    return "None"


def _object(node: Mapping, shape: _Shape, compiler: ValueCompiler) -> str:
    """A field that only some of a list's items have is optional."""
    refuse_templates_as_names(node)
    absent = [] if shape.fields is None else [types.NULL]
    fields = shape.fields = shape.fields or {}
    for name in fields.keys() - node.keys.keys():
        fields[name].types.append(types.NULL)
    for name, key in node.keys.items():
        fields.setdefault(name, _Shape([*absent], key=key.span))
    entries = [f"{string_literal(name)}: {_code(value, fields[name], compiler)}" for name, value in node.values.items()]
    return bracketed("{", entries, "}")


def _scalar(node: Scalar, compiler: ValueCompiler) -> tuple[str, Type]:
    if not isinstance(node.value, str):
        return literal(node.value), _PLAIN[type(node.value)]
    if not (lone := lone_expression(node)):
        text = compiler.template(node)
        return text.code, text.type or UNKNOWN
    if (found := check_lone(lone, compiler.scope, compiler.report)) is None:
        return "None", UNKNOWN
    refuse_secret(found)
    value = found.or_none()
    # Numbers are counted with, and compared with others than those written out.
    return value.code, kinds.widened(value.type, value.table) if value.kinds <= kinds.NUMERIC else value.type


def _type(shape: _Shape, path: tuple[str, ...], define: Define, table: types.TypeTable) -> Type:
    found = [*shape.types]
    if shape.fields is not None:
        fields, python_names = [], field_names(shape.fields)
        for name, each in shape.fields.items():
            type_ = _type(each, (*path, name), define, table)
            required = types.NULL not in types.alternatives(type_, table)
            fields.append(Field(name, python_names[name], type_, required, span=each.key))
        found.append(define(path, tuple(fields)))
    if shape.items:
        found.append(ListOf(_type(shape.items, (*path, "item"), define, table)))
    return kinds.either(*found)
