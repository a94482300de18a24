"""What the dialects share: definitions, references, and putting into words what has to be left out."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import Any, TypeAlias
from urllib.parse import unquote

Node: TypeAlias = dict[str, Any]

# These say nothing to a model, so they vanish without a note.
SILENT = frozenset({"$schema", "$id", "$anchor", "$comment", "$defs", "title", "discriminator"})
# Keywords that decide which fields or items a value has. A model that is held to a schema without them goes astray.
STRUCTURAL = frozenset(
    {"allOf", "not", "if", "then", "else", "dependentRequired", "dependentSchemas", "dependencies", "$dynamicRef"}
    | {"patternProperties", "propertyNames", "minProperties", "maxProperties", "unevaluatedProperties"}
    | {"prefixItems", "unevaluatedItems"}
)
_PREFIX = "#/$defs/"
_JSON_TYPES = {type(None): "null", bool: "boolean", int: "integer", float: "number", str: "string", list: "array"}


class UnsupportedSchema(Exception):
    """Says what the schema has that the dialect lacks."""


class Writer(ABC):
    """Translates one schema. Definitions get plain names, since providers do not decode a reference."""

    def __init__(self, root: Mapping[str, Any]) -> None:
        self._root = root
        self._definitions: Mapping[str, Any] = root.get("$defs", {})
        self._names: dict[str, str] = {}
        self._taken: set[str] = set()
        self._used: list[str] = []

    def document(self) -> Node:
        written = self._write(self._root)
        definitions: Node = {}
        for name in self._used:  # It grows as definitions are written.
            definitions[self._names[name]] = self._write(self._definitions[name])
        return {**written, "$defs": definitions} if definitions else written

    @abstractmethod
    def _write(self, schema: Mapping[str, Any] | bool) -> Node: ...

    def _target(self, reference: str) -> str | None:
        name = definition_name(reference)
        return name if name in self._definitions else None

    def _reference(self, name: str) -> str:
        if name not in self._names:
            plain = re.sub(r"\W", "", name, flags=re.ASCII) or "Type"
            while plain in self._taken:
                plain += f"_{len(self._taken)}"
            self._names[name] = plain
            self._taken.add(plain)
            self._used.append(name)
        return _PREFIX + self._names[name]


def definition_name(reference: str) -> str:
    return unquote(reference.removeprefix(_PREFIX)).replace("~1", "/").replace("~0", "~")


def has_cycle(document: Node, *, through_optional: bool) -> bool:
    """Whether a definition of a translated schema leads back to itself."""
    graph = {name: set(_references(node, through_optional)) for name, node in document.get("$defs", {}).items()}
    try:
        TopologicalSorter(graph).prepare()
    except CycleError:
        return True
    return False


def _references(node: Node, through_optional: bool) -> Iterator[str]:
    if "$ref" in node:
        yield node["$ref"].removeprefix(_PREFIX)
    required = set(node.get("required", ()))
    fields = [child for name, child in node.get("properties", {}).items() if through_optional or name in required]
    members = [*node.get("anyOf", ()), *node.get("prefixItems", ())]
    for child in (*fields, *members, node.get("items"), node.get("additionalProperties")):
        if isinstance(child, dict):
            yield from _references(child, through_optional)


def with_dropped_keywords_described(written: Node, dropped: Mapping[str, object]) -> Node:
    notes = [f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in dropped.items() if key not in SILENT]
    if notes:
        written["description"] = f"{written.get('description', '')} ({', '.join(notes)})".lstrip()
    return written


def types_of(schema: Mapping[str, Any]) -> list[str]:
    declared = schema.get("type", [])
    return [declared] if isinstance(declared, str) else list(declared)


def pop_allowed_values(rest: Node) -> Node:
    """Removes `enum`, `const` and `type`, and gives the values that they allow together, with their own types."""
    values, types = rest.pop("enum", None), types_of(rest)
    rest.pop("type", None)
    if "const" in rest:
        constant = rest.pop("const")
        values = [constant] if values is None or constant in values else []
    if "number" in types:
        types.append("integer")
    values = [value for value in values if not types or _type_of(value) in types]
    own = list(dict.fromkeys(map(_type_of, values)))
    if "number" in own and "integer" in own:
        own.remove("integer")
    return {"type": own[0] if len(own) == 1 else own, "enum": values}


def _type_of(value: object) -> str:
    return "integer" if isinstance(value, float) and value.is_integer() else _JSON_TYPES.get(type(value), "object")
