"""The ways in which OpenAPI writes a value into a request."""

from agentc_compiler.diagnostics.wording import listing
from agentc_compiler.ir.types import ListOf, MapOf, Named, ObjectDefinition, Type, TypeTable, alternatives
from agentc_compiler.syntax.nodes import Mapping, Scalar
from agentc_compiler.tool_kinds.openapi.check.document import Unsupported, flag, invalid
from agentc_compiler.tool_kinds.openapi.implementation import Parameter
from agentc_compiler.types.json_schema.documents import text_at

STYLES = {
    "path": ("simple", "label", "matrix"),
    "query": ("form", "spaceDelimited", "pipeDelimited", "deepObject"),
    "header": ("simple",),
    "cookie": ("form",),
}
"""By location, with the default first."""


class ImpliedStyle(Scalar):
    """What a `collectionFormat` of Swagger 2.0 means. Unlike OpenAPI 3, it allows any delimiter in any location."""


def read_style(node: Mapping, location: str) -> tuple[str, bool]:
    """The style, and whether a list or an object is exploded."""
    style = text_at(node, "style") or STYLES[location][0]
    if style not in STYLES[location] and not isinstance(node.values["style"], ImpliedStyle):
        help = f"use {listing(STYLES[location])}"
        raise invalid(node.values["style"], f"a {location} parameter cannot have the style '{style}'", help)
    return style, flag(node, "explode", default=style == "form")


def check_writable(parameter: Parameter, type_: Type, table: TypeTable) -> None:
    """Most styles have no way to write a list or an object inside another."""
    if parameter.style in ("json", "deepObject"):
        return
    for option in alternatives(type_, table):
        repeats_names = parameter.style == "form" and parameter.explode and not isinstance(option, ListOf)
        for part in _parts(option, table):
            values = _parts(part, table) if repeats_names and isinstance(part, ListOf) else [part]
            if any(isinstance(value, ListOf | MapOf | Named) for value in values):
                reason = f"the style '{parameter.style}' cannot write the nested values of '{parameter.name}'"
                raise Unsupported(reason)


def _parts(type_: Type, table: TypeTable) -> list[Type]:
    match table[type_.name] if isinstance(type_, Named) else type_:
        case ListOf(inner) | MapOf(inner):
            return [*alternatives(inner, table)]
        case ObjectDefinition(fields=fields):
            return [option for field in fields for option in alternatives(field.type, table)]
    return []
