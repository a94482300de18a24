"""The types of an operation's arguments and result."""

from collections.abc import Callable
from dataclasses import replace

from agentc_compiler.check.checked import ResolvedType
from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.diagnostics.source import Span
from agentc_compiler.ir.types import JSON, NULL, Type, alternatives, union
from agentc_compiler.python.names import class_name
from agentc_compiler.syntax.limits import MAX_FILE_BYTES
from agentc_compiler.syntax.nodes import Node, Scalar, Sequence
from agentc_compiler.tool_kinds.openapi.check.bodies import Replies, RequestBody
from agentc_compiler.tool_kinds.openapi.check.dialect import drop_properties, widen_nullable
from agentc_compiler.tool_kinds.openapi.check.document import Document, made_mapping
from agentc_compiler.tool_kinds.openapi.check.parameters import Argument
from agentc_compiler.tool_kinds.openapi.check.pool import PooledType, TypePool
from agentc_compiler.tool_kinds.openapi.implementation import BODY, FormBody
from agentc_compiler.types.definitions import Definitions
from agentc_compiler.types.json_schema import import_schema
from agentc_compiler.types.json_schema.documents import text_at
from agentc_compiler.types.json_schema.graph import SchemaGraph, Sizes
from agentc_compiler.types.json_schema.keywords import Draft
from agentc_compiler.types.json_schema.model import Schema, reachable
from agentc_compiler.types.json_schema.reader import MAX_SCHEMAS

_LARGE_REPLY = 1_000
"""Replies that reach more parts than this are typed together, as they mostly reach the same ones."""
_LARGE_ARGUMENTS = 5_000
"""No model could be shown arguments that reach more parts, so only the nearest are described."""
_NEAREST_PARTS = 50
_SMALL_DOCUMENT_PARTS = 100_000
"""Version 0.1 read each operation of a small document in full and by itself, and class names and pauses depend on that.
It is slow, so the chosen operations share an allowance of this many parts."""


class OperationTypes:
    """Each method raises `Mistake`."""

    def __init__(self, document: Document, definitions: Definitions, report: Report, operations: int) -> None:
        self._document = document
        is_small = document.draft is not Draft.SWAGGER and len(document.root.span.file.text.encode()) <= MAX_FILE_BYTES
        self._allowance = min(_SMALL_DOCUMENT_PARTS // max(operations, 1), MAX_SCHEMAS) if is_small else 0
        self._table = definitions.table
        self._pool = TypePool(definitions)
        self._report = report
        self._sizes = Sizes(document.references)
        self._graph = SchemaGraph(document.references, report)
        self._pooled_from_graph: dict[str, PooledType] = {}

    def arguments(self, tool: str, arguments: list[Argument], body: RequestBody | None, span: Span) -> ResolvedType:
        """One object, with a property for each parameter and one for the body."""
        given: dict[str, Argument | RequestBody] = {argument.parameter.argument: argument for argument in arguments}
        given |= {BODY: body} if body else {}
        properties = {name: value.schema or made_mapping({}, span) for name, value in given.items()}
        required = tuple(Scalar(name, name, span) for name, value in given.items() if value.required)
        keywords: dict[str, Node] = {
            "type": Scalar("object", "object", span),
            "properties": made_mapping(properties, span),
            **({"required": Sequence(required, span)} if required else {}),
            "additionalProperties": Scalar(False, "false", span),
        }

        def adjust(root: Schema) -> None:
            for name, schema in root.properties.items():
                if given[name].description:
                    schema.values["description"] = given[name].description
                # A parameter stays, even if it shares the schema of a read-only property such as an id.
                drop_properties(reachable(schema), "readOnly")
            if body and isinstance(body.encoding, FormBody):
                root.properties[BODY].values["type"] = "object"

        node = made_mapping(keywords, span)
        nearest = _NEAREST_PARTS if self._sizes.exceeds(node, max(_LARGE_ARGUMENTS, self._allowance)) else None
        return self._import(node, class_name(tool, "args"), adjust, need_object=True, nearest=nearest)

    def result(self, tool: str, replies: Replies) -> ResolvedType | None:
        """The type alone: services are often lax about finer rules such as formats, and nothing relies on those."""
        types = [self._reply(tool, schema) for schema in replies.schemas]
        if not types or any(JSON in alternatives(type_, self._table) for type_ in types):
            return None
        return ResolvedType(union(*types, *[NULL] * replies.may_be_empty))

    def _reply(self, tool: str, schema: Node) -> Type:
        draft = self._document.draft
        components = "#/definitions/" if draft is Draft.SWAGGER else "#/components/schemas/"
        component = text_at(schema, "$ref").partition(components)[2]
        name = class_name(component) if component and "/" not in component else class_name(tool, "result")
        if not self._sizes.exceeds(schema, max(_LARGE_REPLY, self._allowance)):
            return self._import(schema, name, lambda root: drop_properties(reachable(root), "writeOnly")).type

        def adjust(schemas: list[Schema]) -> None:
            drop_properties(schemas, "writeOnly")
            widen_nullable(schemas, draft)

        root = self._graph.add(schema, name, adjust)
        return self._pool.add(self._graph.definitions.table, root.name, self._pooled_from_graph)

    def _import(
        self,
        node: Node,
        name: str,
        adjust: Callable[[Schema], None],
        *,
        need_object: bool = False,
        nearest: int | None = None,
    ) -> ResolvedType:
        def adjust_all(root: Schema) -> None:
            adjust(root)
            widen_nullable(reachable(root), self._document.draft)

        own, report = Definitions(), Report()
        name = own.reserve(name)
        imported = import_schema(
            node,
            name,
            own,
            report,
            inline=False,
            need_object=need_object,
            load=self._document.load,
            document=self._document.references,
            adjust=adjust_all,
            nearest=nearest,
        )
        for found in report.diagnostics:
            if found.severity == "error":
                raise Mistake(found.code, found.span, found.message, found.help)
            self._report.add(found)
        assert imported
        type_ = self._pool.add(own.table, name, {})
        return ResolvedType(type_, replace(imported, type=type_))
