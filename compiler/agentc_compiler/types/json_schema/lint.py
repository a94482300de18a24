"""Finds what is legal in a schema but surely unintended."""

import json
from collections.abc import Iterable, Iterator

from agentc_compiler.diagnostics import Mistake
from agentc_compiler.diagnostics.wording import closest, did_you_mean, listing
from agentc_compiler.syntax.nodes import Mapping, Node, Scalar, Sequence
from agentc_compiler.types.json_schema import codes
from agentc_compiler.types.json_schema.keywords import BY_TYPE, SAME_VALUE
from agentc_compiler.types.json_schema.model import TYPE_SPECIFIC, Schema, keywords_for, kind_of
from agentc_compiler.types.json_schema.shapes import name_matcher
from agentc_compiler.types.json_schema.writer import for_validator
from agentc_runtime.for_compiler import Validator, message_with_path

_BOUNDS = (
    *((f"min{what}", f"max{what}") for what in ("imum", "Length", "Items", "Properties", "Contains")),
    ("exclusiveMinimum", "maximum"),
    ("minimum", "exclusiveMaximum"),
    ("exclusiveMinimum", "exclusiveMaximum"),
)
_SUFFIXES = {"string": "Length", "array": "Items", "object": "Properties", "integer": "imum", "number": "imum"}
_MOST_COMPARED = 500


def lint_schemas(schemas: list[Schema], judged: Iterable[Schema] = ()) -> Iterator[Mistake]:
    """Also removes the defaults that do not fit. `judged` are others that the schemas may refer to."""
    for schema in schemas:
        yield from _crossed_bounds(schema)
        yield from _for_other_types(schema)
        yield from _unreachable_values(schema)
    yield from _unknown_required(schemas, judged)
    yield from _wrong_defaults(schemas)


def _at(schema: Schema, keyword: str) -> Node:
    return schema.node.values.get(keyword, schema.node) if isinstance(schema.node, Mapping) else schema.node


def _crossed_bounds(schema: Schema) -> Iterator[Mistake]:
    for lower, upper in _BOUNDS:
        if lower not in schema.values:
            continue
        low, high = schema.number(lower), schema.number(upper)
        if low is not None and high is not None and (low > high or (low == high and "exclusive" in lower + upper)):
            message = f"no value can meet both {lower} {low} and {upper} {high}"
            help = "swap the two numbers" if low > high else f"raise '{upper}'"
            yield Mistake(codes.IMPOSSIBLE_SCHEMA, _at(schema, lower).span, message, help)


def _for_other_types(schema: Schema) -> Iterator[Mistake]:
    if not isinstance(schema.node, Mapping):
        return
    idle = (schema.rules & TYPE_SPECIFIC) - keywords_for(schema.stated_kinds)
    for keyword in sorted(idle & schema.node.keys.keys()):
        owner = next(kind for kind, owned in BY_TYPE.items() if keyword in owned)
        stated = [str(name) for name in schema.listed("type") or [schema.values["type"]]]
        suffix = _SUFFIXES.get(stated[0])
        is_bound = keyword.startswith(("min", "max"))
        help = f"write '{keyword[:3]}{suffix}'" if suffix and is_bound else f"remove it, or make the type '{owner}'"
        message = f"'{keyword}' is for the type '{owner}', so it has no effect on {listing(stated)}"
        yield Mistake(codes.IGNORED_SCHEMA_KEYWORD, schema.node.keys[keyword].span, message, help)


def _unreachable_values(schema: Schema) -> Iterator[Mistake]:
    if schema.allowed is None:
        return
    node = _at(schema, "const" if "const" in schema.values else "enum")
    if not schema.allowed:
        yield Mistake(codes.IMPOSSIBLE_SCHEMA, node.span, "'enum' allows no value", "list the allowed values")
    nodes = node.items if isinstance(node, Sequence) and "const" not in schema.values else (node,)
    kinds = schema.stated_kinds
    for value, item in zip(schema.allowed, nodes, strict=True):
        if kind_of(value) not in kinds:
            quotable = isinstance(item, Scalar) and "string" in kinds and value is not None
            help = "put it in quotes" if quotable else f"remove it, or add \"{kind_of(value)}\" to 'type'"
            message = f"{json.dumps(value, ensure_ascii=False)[:80]} is listed, but 'type' does not allow it"
            yield Mistake(codes.SCHEMA_VALUE_MISMATCH, item.span, message, help)


def _unknown_required(schemas: list[Schema], judged: Iterable[Schema]) -> Iterator[Mistake]:
    # A schema that is combined with others may require what they describe, at any depth.
    combined = [child for schema in schemas for keyword, child in schema.children() if keyword in SAME_VALUE]
    combined += [schema for schema in schemas if schema.on_same_value() and schema.rules != {"$ref"}]
    shared, own = set(combined), set(schemas)
    for schema in combined:
        fresh = [child for _, child in schema.children() if child not in shared and child in own]
        shared.update(fresh)
        combined += fresh
    others = judged if any({*schema.required} - schema.properties.keys() for schema in shared & own) else ()
    everywhere = {name: schema for schema in (*schemas, *others) for name in schema.properties}
    for schema in schemas:
        known = everywhere if schema in shared else schema.properties
        listed, rest = _at(schema, "required"), schema.one.get("additionalProperties")
        if not known or not isinstance(listed, Sequence) or not schema.required or (rest and rest.rules):
            continue
        patterns = [name_matcher(pattern) for pattern in schema.maps.get("patternProperties", {})]
        for item in listed.items:
            if isinstance(item, Scalar) and item.text not in known and not any(fits(item.text) for fits in patterns):
                meant = closest(item.text, known) if len(known) <= _MOST_COMPARED else None
                help = did_you_mean(item.text, meant) if meant else f"describe '{item.text}' under 'properties'"
                message = f"'{item.text}' is required, but there is no such property"
                yield Mistake(codes.UNKNOWN_REQUIRED_PROPERTY, item.span, message, help)


def _wrong_defaults(schemas: list[Schema]) -> Iterator[Mistake]:
    holders = {str(index): schema for index, schema in enumerate(schemas) if "default" in schema.values}
    if not holders:
        return
    # One validator for all, since each would otherwise compile every definition again.
    validator = Validator(for_validator(Schema(schemas[0].node, maps={"properties": holders})))
    for key, schema in holders.items():
        if problems := validator({key: schema.values["default"]}):
            message = f"the default does not fit: {message_with_path(problems[0], 1)}"
            is_null = schema.values.pop("default") is None
            help = "remove it, or add \"null\" to 'type'" if is_null else "give a value that the schema accepts"
            yield Mistake(codes.SCHEMA_VALUE_MISMATCH, _at(schema, "default").span, message, help)
