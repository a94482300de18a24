"""What an operation sends, and what it gets back."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from agentc_compiler.diagnostics.wording import listing
from agentc_compiler.syntax.nodes import Mapping, Node, Scalar, Sequence
from agentc_compiler.tool_kinds.openapi.check.document import Document, Unsupported, entries, flag, invalid, mapping
from agentc_compiler.tool_kinds.openapi.check.styles import read_style
from agentc_compiler.tool_kinds.openapi.implementation import Body, FormBody, JsonBody, MultipartBody, Parameter
from agentc_compiler.types.json_schema.documents import text_at

_JSON = "application/json"
MULTIPART = "multipart/form-data"
FORM = "application/x-www-form-urlencoded"
_JSON_TYPE = re.compile(r"(application|text)/([\w.*-]+\+)?json")
_TEXT_TYPE = re.compile(r"text/.*|.*[/+](xml|yaml|x-yaml|x-ndjson|jsonl|jwt|javascript|x-www-form-urlencoded)")
_EXACT_TYPE = re.compile(r"[\w.+-]+/[\w.+-]+", re.ASCII)
_ANY_TYPE = ("*/*", "application/*")
_SUCCESS = re.compile(r"2(\d\d|XX)", re.IGNORECASE)


@dataclass(frozen=True)
class RequestBody:
    encoding: Body
    schema: Node | None
    required: bool
    description: str


@dataclass(frozen=True)
class Replies:
    """The replies that mean success."""

    schemas: list[Node]
    """Empty unless every reply that has content is JSON with a schema."""
    may_be_empty: bool
    accept: str | None


def is_json(media_type: str) -> bool:
    return bool(_JSON_TYPE.fullmatch(base_media_type(media_type)))


def read_body(operation: Mapping, document: Document) -> RequestBody | None:
    if "requestBody" not in operation.values:
        return None
    node = document.follow(operation.values["requestBody"], "a request body")
    content = entries(node, "content")
    if not content.values:
        return None
    encoding: Body
    if chosen := _json_among(content):
        encoding = JsonBody(_to_send(chosen, content))
    elif chosen := next((name for name in content.values if base_media_type(name) == FORM), None):
        encoding = FormBody(_form_fields(mapping(content.values[chosen], "a media type")))
    elif chosen := next((name for name in content.values if base_media_type(name) == MULTIPART), None):
        encoding = _multipart(mapping(content.values[chosen], "a media type"), document)
    else:
        raise Unsupported(f"its body is {listing(content.values)}, and a tool sends only JSON or a form")
    schema = mapping(content.values[chosen], "a media type").values.get("schema")
    if _is_file(schema):
        raise Unsupported("its body is a file")
    return RequestBody(encoding, schema, flag(node, "required"), text_at(node, "description").strip())


def read_replies(operation: Mapping, method: str, document: Document) -> Replies:
    responses = entries(operation, "responses").values
    statuses = [status for status in responses if _SUCCESS.fullmatch(status)] or responses.keys() & {"default"}
    schemas: list[Node | None] = []
    accepted: dict[str, None] = {}
    may_be_empty = False
    for status in statuses:
        content = entries(document.follow(responses[status], "a response"), "content")
        if not content.values or status in ("204", "205") or method == "HEAD":
            may_be_empty = True
        elif chosen := _json_among(content):
            schemas.append(mapping(content.values[chosen], "a media type").values.get("schema"))
            accepted[_to_send(chosen, content) if is_json(chosen) else f"{_JSON}, */*;q=0.5"] = None
        elif chosen := next((name for name in content.values if _TEXT_TYPE.fullmatch(base_media_type(name))), None):
            schemas.append(None)
            accepted[_in_a_header(chosen, content)] = None
        else:
            raise Unsupported(f"it replies with {listing(content.values)}, and a tool reads only JSON or text")
    if any(map(_is_file, schemas)):
        raise Unsupported("it replies with a file")
    # A lone `default` describes errors as often as it does success.
    known = [schema for schema in schemas if schema and "default" not in statuses]
    return Replies(known if len(known) == len(schemas) else [], may_be_empty, ", ".join(accepted) or None)


def base_media_type(media_type: str) -> str:
    return media_type.partition(";")[0].strip().lower()


def _json_among(content: Mapping) -> str | None:
    """Plain JSON before its dialects, and those before a wildcard."""
    names = [name for name in content.values if is_json(name) or base_media_type(name) in _ANY_TYPE]
    return min(names, key=lambda name: (base_media_type(name) != _JSON, "*" in name), default=None)


def _to_send(media_type: str, content: Mapping) -> str:
    return _JSON if "*" in media_type else _in_a_header(media_type, content)


def _in_a_header(media_type: str, content: Mapping) -> str:
    if not media_type.isascii() or not media_type.isprintable():
        raise invalid(content.keys[media_type], "this is not the name of a media type")
    return media_type.strip()


def _is_file(schema: Node | None) -> bool:
    return schema is not None and (text_at(schema, "format") == "binary" or text_at(schema, "type") == "file")


def _multipart(media: Mapping, document: Document) -> MultipartBody:
    encodings = entries(media, "encoding").values
    stated = {name: text_at(node, "contentType").partition(",")[0].strip() for name, node in encodings.items()}
    files = {}
    for name, node in _properties(media.values.get("schema"), document).items():
        for schema in _variants(node, document, set(), "items", "anyOf", "oneOf", "allOf"):
            if _is_file(schema) or ("contentMediaType" in schema.values and "contentEncoding" not in schema.values):
                media_type = stated.get(name) or text_at(schema, "contentMediaType")
                files[name] = media_type if _EXACT_TYPE.fullmatch(media_type) else "application/octet-stream"
    json_fields = tuple(name for name, media_type in stated.items() if is_json(media_type) and name not in files)
    return MultipartBody(tuple(files.items()), json_fields)


def _properties(schema: Node | None, document: Document) -> dict[str, Node]:
    parts = _variants(schema, document, set(), "allOf", "anyOf", "oneOf")
    return {name: node for part in parts for name, node in entries(part, "properties").values.items()}


def _variants(schema: Node | None, document: Document, seen: set[int], *keywords: str) -> Iterator[Mapping]:
    """A schema, and those that it holds under these keywords."""
    if not isinstance(schema, Mapping) or id(found := document.follow(schema, "a schema")) in seen:
        return
    seen.add(id(found))
    yield found
    for held in map(found.values.get, keywords):
        for each in held.items if isinstance(held, Sequence) else [held]:
            yield from _variants(each, document, seen, *keywords)


def _form_fields(media: Mapping) -> tuple[Parameter, ...]:
    """Those that are not written in the usual way."""
    fields = []
    for name, node in entries(media, "encoding").values.items():
        encoding = mapping(node, "an encoding")
        if encoding.values.keys() & {"style", "explode", "allowReserved"}:
            fields.append(Parameter(name, name, "query", *read_style(encoding, "query")))
        elif isinstance(stated := encoding.values.get("contentType"), Scalar) and is_json(stated.text):
            fields.append(Parameter(name, name, "query", "json", False))
    return tuple(fields)
