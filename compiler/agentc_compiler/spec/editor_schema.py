"""The spec language as JSON Schema, for editors. It comes from the declarations that the loader reads by."""

from types import NoneType, UnionType
from typing import Annotated, Union, get_args, get_origin

from pydantic import JsonValue

from agentc_compiler.spec.agent import AgentSpec
from agentc_compiler.spec.field import FieldSpec, TypeOrFields
from agentc_compiler.spec.module import ModuleSpec
from agentc_compiler.spec.reading.sections import Entries, Section, declared_keys
from agentc_compiler.spec.reading.values import Reader
from agentc_compiler.spec.workflow import WorkflowSpec

Schema = dict[str, JsonValue]


def editor_schema(root: type[ModuleSpec]) -> Schema:
    writer = _Writer()
    schema = _agent_or_workflow(writer) if root is AgentSpec else writer.keys(root)
    schema["description"] = root.__doc__
    schema["patternProperties"] = {"^x-": {"description": "Ignored: a home for YAML anchors."}}
    # The newest draft that yaml-language-server supports in full.
    return {"$schema": "http://json-schema.org/draft-07/schema#", **schema, "definitions": writer.definitions}


def _agent_or_workflow(writer: "_Writer") -> Schema:
    agent, workflow = writer.properties(AgentSpec), writer.properties(WorkflowSpec)
    return {
        "type": "object",
        "properties": workflow | agent,
        "additionalProperties": False,
        "if": {"required": ["steps"]},
        "then": {"properties": {name: False for name in agent if name not in workflow}},
        "else": {"required": [*AgentSpec.required], "properties": {n: False for n in workflow if n not in agent}},
    }


class _Writer:
    def __init__(self) -> None:
        self.definitions: Schema = {}

    def properties(self, section: type[Section]) -> Schema:
        return {
            name: {"description": field.description, **self._value(field.rebuild_annotation())}
            for name, (_, field) in declared_keys(section).items()
        }

    def keys(self, section: type[Section]) -> Schema:
        required: Schema = {"required": list(section.required)} if section.required else {}
        closed: Schema = {"type": "object", "properties": self.properties(section), "additionalProperties": False}
        return closed | required

    def _value(self, annotation: object) -> Schema:
        origin, arguments = get_origin(annotation), get_args(annotation)
        if origin in (Union, UnionType):
            return self._value(next(member for member in arguments if member is not NoneType))
        if origin is Entries:
            return {"type": "object", "additionalProperties": self._value(arguments[0])}
        if origin is Annotated and isinstance(reader := arguments[1], Reader):
            schema = reader.json_schema
            return {"anyOf": [schema, *map(self._value, reader.or_sections)]} if reader.or_sections else schema
        if origin is Annotated:  # A list, or its only item.
            item = self._value(get_args(arguments[0])[0])
            return {"anyOf": [{"type": "array", "items": item}, item]}
        assert isinstance(annotation, type) and issubclass(annotation, Section)
        name = annotation.__name__.removesuffix("Spec")
        if name not in self.definitions:
            self.definitions[name] = {}  # Sections can hold themselves.
            self.definitions[name] = self._section(annotation)
        # In this draft, a description beside a bare $ref would be ignored.
        return {"allOf": [{"$ref": f"#/definitions/{name}"}]}

    def _section(self, section: type[Section]) -> Schema:
        if not section.shorthand:
            return self.keys(section)
        if section.is_bare:
            return {"anyOf": [*self.properties(section).values()]}
        _, bare = declared_keys(section)[section.shorthand[0]]
        full = self._value(Entries[FieldSpec]) if issubclass(section, TypeOrFields) else self.keys(section)
        return {"anyOf": [self._value(bare.rebuild_annotation()), full]}
