"""Refuses references that would make checking one value endless, or nearly so."""

from graphlib import CycleError, TopologicalSorter

from agentc_compiler.diagnostics import Mistake
from agentc_compiler.diagnostics.source import Span
from agentc_compiler.syntax.nodes import Mapping
from agentc_compiler.types.json_schema import codes
from agentc_compiler.types.json_schema.model import Schema

MAX_CHAIN = 64
MAX_ON_ONE_VALUE = 10_000


def check_references(schemas: list[Schema]) -> None:
    graph: dict[Schema, list[Schema]] = {}
    pending = schemas[::-1]
    while pending:
        if (schema := pending.pop()) not in graph:
            graph[schema] = schema.on_same_value()
            pending += graph[schema]
    graph = {schema: graph[schema] for schema in schemas} | graph
    try:
        order = [*TopologicalSorter(graph).static_order()]
    except CycleError as error:
        culprit = next(schema for schema in error.args[1] if "$ref" in schema.one)
        message = "this '$ref' leads back to itself without stepping into a property or an item"
        help = "point it at another schema, or move it under 'properties' or 'items'"
        raise Mistake(codes.REF_LOOP, _span(culprit), message, help) from None
    chain: dict[Schema, int] = {}
    size: dict[Schema, int] = {}
    for schema in order:
        chain[schema] = 1 + max((chain[child] for child in graph[schema]), default=0)
        size[schema] = 1 + sum(size[child] for child in graph[schema])
        if chain[schema] > MAX_CHAIN:
            message = f"this leads through more than {MAX_CHAIN} schemas before it reaches a value"
        elif size[schema] > MAX_ON_ONE_VALUE:
            message = f"this checks one value against more than {MAX_ON_ONE_VALUE:,} schemas"
        else:
            continue
        help = "merge the schemas that only refer to one another"
        raise Mistake(codes.SCHEMA_TOO_COMPLEX, _span(schema), message, help)


def _span(schema: Schema) -> Span:
    node = schema.node
    return node.values.get("$ref", node).span if isinstance(node, Mapping) else node.span
