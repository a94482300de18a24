"""Finds what a `$ref` points at, in the schema itself or in a file beside it."""

import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from urllib.parse import quote, unquote, urljoin, urlsplit

from agentc_compiler.diagnostics import Mistake
from agentc_compiler.diagnostics.source import Span
from agentc_compiler.diagnostics.wording import suggestion
from agentc_compiler.syntax.nodes import Mapping, Node, Scalar, Sequence
from agentc_compiler.types.json_schema import codes
from agentc_compiler.types.json_schema.keywords import (
    DEFINITIONS,
    DRAFT_BY_URI_PART,
    REF_STANDS_ALONE,
    SCHEMA_MAPS,
    Draft,
)

Load = Callable[[str, Span], Node]

_DATA = ("enum", "const", "default", "examples", "example")
_NAME_MAPS = (*SCHEMA_MAPS, *DEFINITIONS, "dependencies", "schemas", "responses")
_IDENTIFIER = re.compile(r"\$(id|schema|anchor|dynamicAnchor|recursiveAnchor)\b")
_META_SCHEMA = re.compile(
    r"http://json-schema\.org/draft-0[467]/schema|https://json-schema\.org/draft/20\d\d-\d\d/schema"
)


@dataclass(frozen=True)
class Scope:
    """What holds at a place in a document."""

    document: Node
    resource: Node
    """What `#` means: the document, or the nearest schema with an `$id`."""
    base: str
    draft: Draft
    openapi: bool


@dataclass(frozen=True)
class Target:
    node: Node
    label: str
    """The word to name it after."""


class Documents:
    def __init__(self, main: Node, load: Load, openapi: Draft | None = None) -> None:
        """`openapi` says that `main` describes an API, and which draft its schemas are in."""
        self._main = main
        self._load = load
        # Nodes are keyed by identity, since two equal schemas in different places are different targets.
        self._scopes: dict[int, Scope] = {}
        self._anchors: dict[tuple[int, str], Node] = {}
        self._resources: dict[str, Node] = {}
        self._files: dict[str, Node] = {}
        self.dynamic_anchors: Counter[str] = Counter()
        """How many schemas declare each. `$recursiveAnchor` counts under the empty name."""
        self._main_scope = self._add(main, openapi or Draft.UNSTATED, openapi is not None)
        # An API's description may be very large, and seldom has identifiers that a walk through it would find.
        if openapi is None or _IDENTIFIER.search(main.span.file.text):
            self._index(self._main_scope)

    def scope(self, node: Node) -> Scope:
        return self._scopes.get(id(node)) or self._scopes.get(id(self._main)) or self._main_scope

    def resolve(self, ref: Scalar, holder: Mapping) -> Target | None:
        """None for the schema of a draft itself, which the validator has built in."""
        address, _, fragment = ref.text.partition("#")
        if id(self._main) not in self._scopes:
            if ref.text.startswith("#/"):
                with suppress(Mistake):
                    return self._inside(self._main, unquote(fragment), ref)
            self._index(self._main_scope)  # It may mean a schema by its `id`.
        scope = self.scope(holder)
        if not address:
            try:
                return self._inside(scope.resource, unquote(fragment), ref)
            except Mistake:
                # Many files give their parts an `id` and still mean the whole file by `#`.
                return self._inside(scope.document, unquote(fragment), ref)
        resource = self._resources.get(_join(scope.base, address))
        if resource is None and _META_SCHEMA.fullmatch(address):
            return None
        target = self._inside(resource or self._file(address, ref, scope), unquote(fragment), ref)
        return target if fragment else Target(target.node, PurePosixPath(address).name.partition(".")[0])

    def _file(self, address: str, ref: Scalar, scope: Scope) -> Node:
        if re.match(r"[A-Za-z][\w+.-]*:|//", address):
            raise Mistake(
                codes.REMOTE_REF,
                ref.span,
                f"'{address}' is not in the project, and nothing is fetched",
                "save that schema in a file beside this one, and write the file's path here",
            )
        loaded = self._load(unquote(address), ref.span)
        if loaded.span.file.path not in self._files:
            self._index(self._add(loaded, scope.draft, scope.openapi))
        return self._files[loaded.span.file.path]

    def _inside(self, resource: Node, fragment: str, ref: Scalar) -> Target:
        if fragment and not fragment.startswith("/"):
            if anchored := self._anchors.get((id(resource), fragment)):
                return Target(anchored, fragment)
            help = "write the keys that lead to the schema, as in '#/$defs/Name'"
            raise Mistake(codes.DANGLING_REF, ref.span, f"no schema has the anchor '{fragment}'", help)
        target = Target(resource, "Root")
        for escaped in fragment.split("/")[1:]:
            step = escaped.replace("~1", "/").replace("~0", "~")
            children = _children(target.node)
            if step not in children:
                other = [name for name in DEFINITIONS if name in children and step in DEFINITIONS]
                help = suggestion(step, other or children, "point it at a schema under '$defs'")
                raise Mistake(codes.DANGLING_REF, ref.span, f"'{ref.text}' leads nowhere: there is no '{step}'", help)
            target = Target(children[step], step)
        return target

    def _add(self, document: Node, draft: Draft, openapi: bool) -> Scope:
        path = document.span.file.path
        if version := text_at(document, "openapi"):
            draft, openapi = Draft.OPENAPI_30 if version.startswith("3.0") else Draft.UNSTATED, True
        self._files[path] = document
        return Scope(document, document, f"file:///{quote(path)}", draft, openapi)

    def _index(self, whole: Scope) -> None:
        pending = [(whole.document, whole)]
        while pending:
            node, scope = pending.pop()
            if id(node) in self._scopes:
                continue
            if isinstance(node, Mapping):
                scope = self._enter(node, scope)
            self._scopes[id(node)] = scope
            pending.extend((child, scope) for child in reversed(possible_schemas(node)))

    def _enter(self, node: Mapping, scope: Scope) -> Scope:
        if stated := text_at(node, "$schema"):
            drafts = (draft for part, draft in DRAFT_BY_URI_PART.items() if part in stated)
            if node is scope.document or "$id" in node.values:
                scope = replace(scope, draft=next(drafts, Draft.UNSTATED))
        identifier = text_at(node, "$id") or text_at(node, "id")
        if "$ref" in node.values and scope.draft in REF_STANDS_ALONE and node is not scope.document:
            identifier = ""
        address, _, anchor = identifier.partition("#")
        if address and (base := _join(scope.base, address)) != scope.base:
            scope = replace(scope, resource=node, base=base)
            self._resources.setdefault(base, node)
        dynamic = text_at(node, "$dynamicAnchor")
        for name in filter(None, (anchor, dynamic, text_at(node, "$anchor"))):
            self._anchors.setdefault((id(scope.resource), name), node)
        if dynamic or "$recursiveAnchor" in node.values:
            self.dynamic_anchors[dynamic] += 1
        return scope


def text_at(node: Node, key: str) -> str:
    value = node.values.get(key) if isinstance(node, Mapping) else None
    return value.text if isinstance(value, Scalar) else ""


def _join(base: str, address: str) -> str:
    try:
        return address if urlsplit(address).scheme else urljoin(base, address)
    except ValueError:
        return address


def _children(node: Node) -> dict[str, Node]:
    if isinstance(node, Sequence):
        return {str(index): item for index, item in enumerate(node.items)}
    return node.values if isinstance(node, Mapping) else {}


def possible_schemas(node: Node) -> list[Node]:
    """Unknown keywords count, since a `$ref` may point into them."""
    found: list[Node] = []
    for key, child in _children(node).items():
        if key in _NAME_MAPS:
            found += _children(child).values()
        elif key not in _DATA:
            found.append(child)
    return found
