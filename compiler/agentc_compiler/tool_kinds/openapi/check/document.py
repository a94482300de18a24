"""An OpenAPI document: its operations, and the way through its `$ref`s."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.diagnostics.source import Span
from agentc_compiler.project.files import Files
from agentc_compiler.python.names import free_name
from agentc_compiler.syntax.nodes import Mapping, Node, Scalar, Sequence
from agentc_compiler.tool_kinds.openapi.codes import INVALID_OPENAPI
from agentc_compiler.types.json_schema.codes import REF_LOOP
from agentc_compiler.types.json_schema.documents import Documents, text_at
from agentc_compiler.types.json_schema.keywords import Draft
from agentc_compiler.types.json_schema.shapes import in_words, text

_METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace")
_VERSION = re.compile(r"3\.[01](\.\d+(-.+)?)?")


class Unsupported(Exception):
    """Why an operation cannot be a tool, although the document is sound."""


@dataclass(frozen=True)
class Operation:
    method: str
    path: Scalar
    node: Node
    path_item: Mapping


class Document:
    """Reads no more of an operation than its name until it is chosen. Each method raises `Mistake`."""

    def __init__(self, path: Scalar, files: Files) -> None:
        self._files = files
        self._loaded: dict[tuple[str, str], Node] = {}
        self.root = _checked_root(self.load(path.text, path.span), path)
        version = text_at(self.root, "openapi")
        self.draft = (Draft.OPENAPI_30 if version.startswith("3.0") else Draft.UNSTATED) if version else Draft.SWAGGER
        self.references = Documents(self.root, self.load, self.draft)

    def load(self, path: str, mention: Span) -> Node:
        if (key := (mention.file.path, path)) not in self._loaded:
            self._loaded[key] = self._files.document(path, mention)
        return self._loaded[key]

    def follow(self, node: Node, what: str) -> Mapping:
        """The object that stands here, or that a `$ref` here leads to."""
        seen = set()
        while "$ref" in (found := mapping(node, what)).values:
            ref = text("$ref", found.values["$ref"])
            target = self.references.resolve(ref, found)
            if target is None or id(found) in seen:
                raise Mistake(REF_LOOP, ref.span, f"this '$ref' never arrives at {what}", "point it at one")
            seen.add(id(found))
            node = target.node
        return found

    def operations(self, report: Report) -> dict[str, list[Operation]]:
        """By name. Where there are several, they have the same `operationId`."""
        operations = [*self._walk(report)]
        taken = {text_at(operation.node, "operationId") for operation in operations}
        named: dict[str, list[Operation]] = {}
        for operation in operations:
            name = text_at(operation.node, "operationId") or free_name(_invented_name(operation), taken)
            taken.add(name)
            named.setdefault(name, []).append(operation)
        return named

    def _walk(self, report: Report) -> Iterator[Operation]:
        paths = entries(self.root, "paths")
        for path, node in paths.values.items():
            if path.startswith("x-") or _is_empty(node):
                continue
            try:
                own = mapping(node, "a path")
                referred = self.follow(own, "a path")
            except Mistake as mistake:
                found = mistake.diagnostic
                report.warning(found.code, found.span, f"'{path}' is left out: {found.message}", found.help)
                continue
            item = Mapping(referred.values | own.values, referred.keys | own.keys, own.span)
            for method, operation in item.values.items():
                if method in _METHODS:
                    yield Operation(method.upper(), paths.keys[path], operation, item)


def invalid(node: Node, message: str, help: str = "correct the document") -> Mistake:
    return Mistake(INVALID_OPENAPI, node.span, message, help)


def mapping(node: Node, what: str) -> Mapping:
    if not isinstance(node, Mapping):
        raise invalid(node, f"{what} takes keys and values, but this is {in_words(node)}")
    return node


def made_mapping(values: dict[str, Node], span: Span) -> Mapping:
    """One that the document does not have in so many words."""
    return Mapping(values, {key: Scalar(key, key, span) for key in values}, span)


def entries(holder: Mapping, key: str) -> Mapping:
    node = holder.values.get(key)
    return Mapping({}, {}, holder.span) if node is None or _is_empty(node) else mapping(node, f"'{key}'")


def listed(holder: Mapping, key: str) -> tuple[Node, ...]:
    node = holder.values.get(key)
    if node is None or _is_empty(node):
        return ()
    if not isinstance(node, Sequence):
        raise invalid(node, f"'{key}' takes a list, but this is {in_words(node)}")
    return node.items


def flag(holder: Mapping, key: str, default: bool = False) -> bool:
    node = holder.values.get(key)
    if node is None:
        return default
    if not isinstance(node, Scalar) or not isinstance(node.value, bool):
        raise invalid(node, f"'{key}' takes true or false, but this is {in_words(node)}")
    return node.value


def _is_empty(node: Node) -> bool:
    return isinstance(node, Scalar) and node.value is None


def _checked_root(root: Node, path: Scalar) -> Mapping:
    version, swagger = text_at(root, "openapi"), text_at(root, "swagger")
    if isinstance(root, Mapping) and (_VERSION.fullmatch(version) if version else swagger in ("2.0", "2")):
        return root
    if version or swagger:
        kind = f"OpenAPI {version}" if version else f"Swagger {swagger}"
        raise invalid(path, f"'{path.text}' is written in {kind}", "convert it to OpenAPI 3.0 or 3.1")
    help = "name a file that has a line such as 'openapi: 3.1.0'"
    raise invalid(path, f"'{path.text}' is not an OpenAPI document", help)


def _invented_name(operation: Operation) -> str:
    """`GET /pets/{id}` is `get_pets_by_id`."""
    words = re.findall(r"[A-Za-z0-9]+", operation.path.text.replace("{", " by "))
    return "_".join([operation.method.lower(), *words])
