"""Writes a schema as self-contained 2020-12 JSON."""

import re
from collections.abc import Iterable

from pydantic import JsonValue

from agentc_compiler.ir.types import JsonObject
from agentc_compiler.python.names import class_name, free_name
from agentc_compiler.types.json_schema.keywords import NOTES
from agentc_compiler.types.json_schema.model import Schema
from agentc_runtime.for_compiler import NO_FRACTION


def for_model(root: Schema) -> JsonObject:
    # A `$ref` that is still text names the schema of a draft, which a provider would not resolve.
    return _Writer(omit=(NO_FRACTION, "$ref")).document(root)


def for_validator(root: Schema) -> JsonObject:
    return _Writer(omit=NOTES).document(root)


class _Writer:
    def __init__(self, omit: Iterable[str]) -> None:
        self._omit = frozenset(omit)
        self._keys: dict[Schema, str] = {}
        self._taken: set[str] = set()
        self._referred: list[Schema] = []

    def document(self, root: Schema) -> JsonObject:
        written = self._object(root)
        definitions: JsonObject = {self._keys[schema]: self._object(schema) for schema in self._referred}
        return {**written, "$defs": definitions} if definitions else written

    def _object(self, schema: Schema) -> JsonObject:
        if schema.never:
            return {"not": {}}
        written = {keyword: value for keyword, value in schema.values.items() if keyword not in self._omit}
        for keyword, named in schema.maps.items():
            written[keyword] = {name: self._nested(child) for name, child in named.items()}
        for keyword, listed in schema.lists.items():
            written[keyword] = [self._nested(child) for child in listed]
        for keyword, child in schema.one.items():
            written[keyword] = self._reference(child) if keyword == "$ref" else self._nested(child)
        return written

    def _nested(self, schema: Schema) -> JsonValue:
        return False if schema.never else self._object(schema)

    def _reference(self, schema: Schema) -> str:
        if schema not in self._keys:
            # ASCII needs no escaping in a `$ref`.
            key = free_name(re.sub(r"\W", "", class_name(schema.label or ""), flags=re.ASCII) or "Type", self._taken)
            self._keys[schema] = key
            self._taken.add(key)
            self._referred.append(schema)
        return f"#/$defs/{self._keys[schema]}"
