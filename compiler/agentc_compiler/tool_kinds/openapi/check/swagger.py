"""Restates an operation of Swagger 2.0 as OpenAPI 3.0 would. Each part keeps its place in the document."""

from dataclasses import replace

from agentc_compiler.diagnostics.source import Span
from agentc_compiler.diagnostics.wording import listing
from agentc_compiler.syntax.nodes import Mapping, Node, Scalar, Sequence
from agentc_compiler.tool_kinds.openapi.check.bodies import FORM, MULTIPART, base_media_type
from agentc_compiler.tool_kinds.openapi.check.document import (
    Document,
    Operation,
    entries,
    flag,
    invalid,
    listed,
    made_mapping,
    mapping,
)
from agentc_compiler.tool_kinds.openapi.check.styles import ImpliedStyle
from agentc_compiler.types.json_schema.documents import text_at
from agentc_compiler.types.json_schema.shapes import text

_PLACES = ("path", "query", "header", "body", "formData")
_SCHEMA_KEYWORDS = frozenset(
    """type format items default maximum exclusiveMaximum minimum exclusiveMinimum maxLength minLength pattern maxItems
    minItems uniqueItems enum multipleOf x-nullable""".split()  # noqa: SIM905
)
_DELIMITED = {"ssv": "spaceDelimited", "tsv": "tabDelimited", "pipes": "pipeDelimited"}
_FORMATS = ("csv", *_DELIMITED, "multi")


def as_openapi_3(operation: Operation, document: Document) -> Operation:
    node = mapping(operation.node, "an operation")
    by_place = _parameters(operation.path_item, node, document)
    others = tuple(_parameter(parameter) for place in ("path", "query", "header") for parameter in by_place[place])
    produces = _media_types("produces", node, document)
    responses: dict[str, Node] = {
        status: _response(document.follow(response, "a response"), produces)
        for status, response in entries(node, "responses").values.items()
        if status.startswith("2") or status == "default"
    }
    values = {
        **{key: value for key, value in node.values.items() if key in ("summary", "description", "security")},
        "parameters": Sequence(others, node.span),
        "responses": made_mapping(responses, node.span),
        "servers": Sequence(_servers(node, document.root), node.span),
    }
    if body := _body(by_place["body"], by_place["formData"], _media_types("consumes", node, document)):
        values["requestBody"] = body
    return replace(operation, node=made_mapping(values, node.span), path_item=made_mapping({}, node.span))


def _parameters(path_item: Mapping, operation: Mapping, document: Document) -> dict[str, list[Mapping]]:
    """The operation's own replace those of its path."""
    found: dict[str, dict[str, Mapping]] = {place: {} for place in _PLACES}
    for entry in (*listed(path_item, "parameters"), *listed(operation, "parameters")):
        node = document.follow(entry, "a parameter")
        name, place = text_at(node, "name"), text_at(node, "in")
        if not name or place not in found:
            raise invalid(node, f"a parameter needs a 'name', and an 'in' that is {listing(_PLACES)}")
        found[place]["" if place == "body" else name] = node
    return {place: [*named.values()] for place, named in found.items()}


def _parameter(node: Mapping) -> Mapping:
    kept = {key: value for key, value in node.values.items() if key in ("name", "in", "required", "description")}
    return made_mapping({**kept, "schema": _schema(node), **_style(node)}, node.span)


def _schema(node: Mapping, *more: str) -> Node:
    """A parameter has the keywords of its schema among its own."""
    if "schema" in node.values and "type" not in node.values:
        return node.values["schema"]
    values = {key: value for key, value in node.values.items() if key in _SCHEMA_KEYWORDS or key in more}
    if isinstance(items := values.get("items"), Mapping) and "collectionFormat" in items.values:
        values["items"] = _schema(items)
    return Mapping(values, {key: node.keys[key] for key in values}, node.span)


def _style(node: Mapping) -> dict[str, Node]:
    if text_at(node, "type") != "array":
        return {}
    name = text_at(node, "collectionFormat") or "csv"
    if name not in _FORMATS:
        raise invalid(node.values["collectionFormat"], f"there is no format '{name}'", f"use {listing(_FORMATS)}")
    style: dict[str, Node] = {"explode": _scalar(name == "multi", node.span)}
    if name in _DELIMITED:
        style["style"] = ImpliedStyle(_DELIMITED[name], _DELIMITED[name], node.span)
    return style


def _body(bodies: list[Mapping], fields: list[Mapping], consumes: list[Scalar]) -> Mapping | None:
    if bodies and fields:
        raise invalid(fields[0], "an operation has a 'body' parameter or 'formData' parameters, but not both")
    if fields:
        return _form(fields, consumes)
    if not bodies:
        return None
    kept = {key: value for key, value in bodies[0].values.items() if key in ("required", "description")}
    return made_mapping({**kept, "content": _content(bodies[0], consumes)}, bodies[0].span)


def _form(fields: list[Mapping], consumes: list[Scalar]) -> Mapping:
    essences = {base_media_type(media_type.text) for media_type in consumes}
    has_file = any(text_at(field, "type") == "file" for field in fields)
    media_type = MULTIPART if has_file or (MULTIPART in essences and FORM not in essences) else FORM
    span, named = fields[0].span, {text_at(field, "name"): field for field in fields}
    required = tuple(field.values["name"] for field in fields if flag(field, "required"))
    schema: dict[str, Node] = {
        "type": _scalar("object", span),
        "properties": made_mapping({name: _field(field) for name, field in named.items()}, span),
        **({"required": Sequence(required, span)} if required else {}),
        "additionalProperties": _scalar(False, span),
    }
    styles: dict[str, Node] = {
        name: made_mapping(style, span) for name, field in named.items() if (style := _style(field))
    }
    media = made_mapping({"schema": made_mapping(schema, span), "encoding": made_mapping(styles, span)}, span)
    return made_mapping(
        {"required": _scalar(bool(required), span), "content": made_mapping({media_type: media}, span)}, span
    )


def _field(node: Mapping) -> Node:
    schema = _schema(node, "description")
    if text_at(node, "type") != "file" or not isinstance(schema, Mapping):
        return schema
    as_text = {"type": _scalar("string", node.span), "format": _scalar("binary", node.span)}
    return made_mapping({**schema.values, **as_text}, node.span)


def _response(node: Mapping, produces: list[Scalar]) -> Mapping:
    if "schema" not in node.values:
        return made_mapping({}, node.span)
    return made_mapping({"content": _content(node, produces)}, node.span)


def _content(holder: Mapping, media_types: list[Scalar]) -> Mapping:
    media = made_mapping({key: value for key, value in holder.values.items() if key == "schema"}, holder.span)
    keys = {name.text: name for name in media_types or [_scalar("application/json", holder.span)]}
    return Mapping(dict.fromkeys(keys, media), keys, holder.span)


def _media_types(key: str, operation: Mapping, document: Document) -> list[Scalar]:
    return [text(key, item) for item in listed(operation if key in operation.values else document.root, key)]


def _servers(operation: Mapping, root: Mapping) -> tuple[Node, ...]:
    if not (host := text_at(root, "host")):
        return ()
    span = root.values["host"].span
    if "/" in host.rstrip("/"):
        help = "keep the name and the port here, with the rest under 'schemes' and 'basePath'"
        raise invalid(root.values["host"], "'host' has a scheme or a path", help)
    schemes = [item.plain() for item in listed(operation, "schemes") or listed(root, "schemes")]
    scheme = "http" if "http" in schemes and "https" not in schemes else "https"
    url = f"{scheme}://{host.rstrip('/')}/{text_at(root, 'basePath').lstrip('/')}"
    return (made_mapping({"url": _scalar(url, span)}, span),)


def _scalar(value: str | bool, span: Span) -> Scalar:
    return Scalar(value, value if isinstance(value, str) else str(value).lower(), span)
