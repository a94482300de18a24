"""What OpenAPI's schemas mean beyond JSON Schema."""

from typing import Literal

from agentc_compiler.types.json_schema.keywords import NOTES, Draft
from agentc_compiler.types.json_schema.model import Schema, conjuncts
from agentc_compiler.types.json_schema.reader import is_nullable


def drop_properties(schemas: list[Schema], marked: Literal["readOnly", "writeOnly"]) -> None:
    """A request has no read-only properties and a reply no write-only ones, even where `required` lists them."""
    dropped: list[tuple[list[Schema], set[str]]] = []
    for schema in schemas:
        parts = conjuncts([schema])
        properties = (entry for part in parts for entry in part.properties.items())
        if names := {name for name, child in properties if any(p.values.get(marked) for p in conjuncts([child]))}:
            dropped.append((parts, names))
    for parts, names in dropped:
        for part in parts:
            for name in names:
                part.properties.pop(name, None)
            if part.required:
                part.values["required"] = [name for name in part.required if name not in names]


def widen_nullable(schemas: list[Schema], draft: Draft) -> None:
    """By the letter of 3.0, `nullable` only adds to `type`. Documents also mean it beside `allOf`, `$ref` or `enum`."""
    for schema in schemas:
        if not is_nullable(schema.node, draft):
            continue
        if schema.on_same_value():
            _or_null(schema)
        elif "enum" in schema.values and None not in schema.listed("enum"):
            schema.values["enum"] = [*schema.listed("enum"), None]


def _or_null(schema: Schema) -> None:
    rules = {keyword: value for keyword, value in schema.values.items() if keyword not in NOTES}
    rest = Schema(schema.node, rules, schema.one, schema.lists, schema.maps)
    schema.values = {keyword: value for keyword, value in schema.values.items() if keyword in NOTES}
    schema.one, schema.maps = {}, {}
    schema.lists = {"anyOf": [rest, Schema(schema.node, {"type": "null"})]}
