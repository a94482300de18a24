"""The types of an operation's arguments and result."""

from collections.abc import Callable
from dataclasses import replace

from agentc_compiler.check.checked import Typed
from agentc_compiler.check.definitions import Definitions
from agentc_compiler.check.schemas import import_schema
from agentc_compiler.check.schemas.documents import text_at
from agentc_compiler.check.schemas.model import Schema
from agentc_compiler.check.tools.openapi.bodies import Replies, RequestBody
from agentc_compiler.check.tools.openapi.dialect import drop_properties, widen_nullable
from agentc_compiler.check.tools.openapi.document import Document
from agentc_compiler.check.tools.openapi.parameters import Argument
from agentc_compiler.check.tools.openapi.pool import TypePool
from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.ir.openapi import BODY, FormBody
from agentc_compiler.ir.types import JSON, NULL, Type, alternatives, union
from agentc_compiler.names import class_name
from agentc_compiler.nodes import Mapping, Node, Scalar, Sequence
from agentc_compiler.source import Span


class OperationTypes:
    """Each method raises `Mistake`."""

    def __init__(self, document: Document, definitions: Definitions, report: Report) -> None:
        self._document = document
        self._table = definitions.table
        self._pool = TypePool(definitions)
        self._report = report

    def arguments(self, tool: str, arguments: list[Argument], body: RequestBody | None, span: Span) -> Typed:
        """One object, with a property for each parameter and one for the body."""
        given: dict[str, Argument | RequestBody] = {argument.parameter.argument: argument for argument in arguments}
        given |= {BODY: body} if body else {}
        properties = {name: value.schema or _mapping({}, span) for name, value in given.items()}
        required = tuple(Scalar(name, name, span) for name, value in given.items() if value.required)
        keywords: dict[str, Node] = {
            "type": Scalar("object", "object", span),
            "properties": _mapping(properties, span),
            **({"required": Sequence(required, span)} if required else {}),
            "additionalProperties": Scalar(False, "false", span),
        }

        def adjust(root: Schema) -> None:
            for name, schema in root.properties.items():
                if given[name].description:
                    schema.values["description"] = given[name].description
                # A parameter stays, even if it shares the schema of a read-only property such as an id.
                drop_properties(schema, "readOnly")
            if body and isinstance(body.encoding, FormBody):
                root.properties[BODY].values["type"] = "object"

        return self._import(_mapping(keywords, span), class_name(tool, "args"), adjust, need_object=True)

    def result(self, tool: str, replies: Replies) -> Typed | None:
        """A reply is held to the type alone. Services are often lax about formats, and nothing relies on those."""
        types: list[Type] = []
        for schema in replies.schemas:
            component = text_at(schema, "$ref").partition("#/components/schemas/")[2]
            name = class_name(component) if component and "/" not in component else class_name(tool, "result")
            types.append(self._import(schema, name, lambda root: drop_properties(root, "writeOnly")).type)
        if not types or any(JSON in alternatives(type_, self._table) for type_ in types):
            return None
        return Typed(union(*types, *[NULL] * replies.may_be_empty))

    def _import(self, node: Node, name: str, adjust: Callable[[Schema], None], *, need_object: bool = False) -> Typed:
        def adjust_all(root: Schema) -> None:
            adjust(root)
            if self._document.is_3_0:
                widen_nullable(root)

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
        )
        for found in report.diagnostics:
            if found.severity == "error":
                raise Mistake(found.code, found.span, found.message, found.help)
            self._report.add(found)
        assert imported
        type_ = self._pool.adopt(own.table, name)
        return Typed(type_, replace(imported, type=type_))


def _mapping(values: dict[str, Node], span: Span) -> Mapping:
    return Mapping(values, {key: Scalar(key, key, span) for key in values}, span)
