"""A module's JSON Schemas, which have a file of their own."""

import json
import re
from collections import Counter
from collections.abc import Iterator

from pydantic import JsonValue

from agentc_compiler.ir.types import JsonObject
from agentc_compiler.python.literals import LONG_TEXT, bracketed, literal, string_literal
from agentc_compiler.python.names import free_name, legal_name

_UNTELLING = ("", "additionalProperties", "allOf", "anyOf", "items", "oneOf", "properties")
"""Keys that would make poor names for what they hold."""


class Schemas:
    """Gives each schema a constant, and also each definition or object that would otherwise be written twice."""

    def __init__(self) -> None:
        # Schemas are told apart by their JSON, since the order of their keys reaches the model.
        self._schemas: dict[str, JsonObject] = {}
        self._names: dict[str, str] = {}
        self._taken: set[str] = set()
        self._uses: Counter[str] = Counter()
        self._constants: dict[str, str] = {}

    def add(self, name: str, schema: JsonObject) -> str:
        """The name of its constant."""
        key = json.dumps(schema)
        self._schemas[key] = schema
        self._count(schema)
        return self._name(key, name.removesuffix("_schema"))

    def constants(self) -> list[str]:
        """Each after those that it uses."""
        for key, schema in self._schemas.items():
            self._source(schema, self._names[key], can_share=True)
        return [f"{name}: dict[str, object] = {source}" for name, source in self._constants.items()]

    def _name(self, key: str, words: str) -> str:
        if key not in self._names:
            name = legal_name(re.sub("(?<=[a-z0-9])(?=[A-Z])", "_", words).upper(), "SCHEMA")
            self._names[key] = free_name(name if len(name) > 1 else f"{name}_SCHEMA", self._taken)
            self._taken.add(self._names[key])
        return self._names[key]

    def _count(self, value: JsonValue) -> None:
        key = json.dumps(value)
        self._uses[key] += 1
        if self._uses[key] > 1:
            return
        if isinstance(value, dict) and (root := _root(value)):
            self._count(root)
            value = {"$defs": value["$defs"]}
        self._count_parts(value)

    def _count_parts(self, value: JsonValue, *, are_definitions: bool = False) -> None:
        for key, part in _parts(value):
            if _is_worth_a_name(key, part, is_definition=are_definitions):
                self._count(part)
            else:
                self._count_parts(part, are_definitions=key == "$defs")

    def _source(self, value: JsonValue, words: str, *, can_share: bool, are_definitions: bool = False) -> str:
        if can_share and self._is_shared(key := json.dumps(value)):
            name = self._name(key, words)
            if name not in self._constants:
                self._constants[name] = self._source(value, words, can_share=False)
            return name
        if not isinstance(value, dict | list):
            return literal(value)
        sources = []
        if isinstance(value, dict) and (root := _root(value)) and self._is_shared(json.dumps(root)):
            sources.append(f"**{self._source(root, f'{words}_root', can_share=True)}")
            value = {"$defs": value["$defs"]}
        for key, part in _parts(value):
            source = self._source(
                part,
                f"{words}_{key}" if key in _UNTELLING else key,
                can_share=_is_worth_a_name(key, part, is_definition=are_definitions),
                are_definitions=key == "$defs",
            )
            sources.append(f"{string_literal(key)}: {source}" if isinstance(value, dict) else source)
        return bracketed("{", sources, "}") if isinstance(value, dict) else bracketed("[", sources, "]")

    def _is_shared(self, key: str) -> bool:
        return key in self._schemas or self._uses[key] > 1


def _parts(value: JsonValue) -> Iterator[tuple[str, JsonValue]]:
    if isinstance(value, dict):
        yield from value.items()
    elif isinstance(value, list):
        yield from (("", item) for item in value)


def _is_worth_a_name(key: str, value: JsonValue, *, is_definition: bool) -> bool:
    if not isinstance(value, dict):
        return False
    # An object's fields recur where one schema refuses unknown ones and another does not.
    return (
        is_definition or bool(value.get("properties")) or (key == "properties" and len(json.dumps(value)) > LONG_TEXT)
    )


def _root(schema: JsonObject) -> JsonObject:
    """What comes before the definitions, if they come last. Another schema may have it as a definition."""
    return {key: part for key, part in schema.items() if key != "$defs"} if [*schema][-1:] == ["$defs"] else {}
