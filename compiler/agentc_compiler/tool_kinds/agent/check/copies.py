"""Another agent's types, defined again in its caller."""

from dataclasses import replace

from agentc_compiler.ir.types import (
    Choice,
    Field,
    Named,
    ObjectDefinition,
    Type,
    TypeTable,
    renamed,
    tagged_members,
    union,
)
from agentc_compiler.python.names import class_name
from agentc_compiler.types.definitions import Definitions


class TypeCopier:
    """They are named after the tool, since both agents have an `Input` and an `Output` of their own."""

    def __init__(self, tool: str, source: TypeTable, definitions: Definitions) -> None:
        self._tool = tool
        self._source = source
        self._definitions = definitions
        self._names: dict[str, str] = {}

    def of(self, type_: Type) -> Type:
        return renamed(type_, lambda name: self._names.get(name) or self._copy(name))

    def of_output(self, output: Type) -> Type:
        """As the output is written in JSON, where a member of a union comes with its name."""
        return (
            union(*map(self._tagged, members)) if (members := tagged_members(output, self._source)) else self.of(output)
        )

    def _tagged(self, member: Named) -> Named:
        kind = Choice((self._source[member.name].spec_name or member.name,))
        name = self._definitions.reserve(class_name(self._tool, member.name, "result"))
        fields = Field("kind", "kind", kind), Field("value", "value", self.of(member))
        return self._definitions.define(ObjectDefinition(name, fields))

    def _copy(self, name: str) -> str:
        definition = self._source[name]
        if self._definitions.table.get(name) is definition:  # Both import it from a shared file.
            return name
        suffix = {"Input": "args", "Output": "result"}.get(name, name)
        copy = self._names[name] = self._definitions.reserve(class_name(self._tool, suffix))
        if isinstance(definition, ObjectDefinition):
            fields = tuple(replace(field, type=self.of(field.type)) for field in definition.fields)
            self._definitions.define(replace(definition, name=copy, spec_name=None, fields=fields))
        else:
            self._definitions.define(replace(definition, name=copy, spec_name=None, type=self.of(definition.type)))
        return copy
