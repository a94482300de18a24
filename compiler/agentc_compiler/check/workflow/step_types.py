"""The types that steps bring into a workflow: their agents' outputs, and values that are written out."""

from dataclasses import replace

from agentc_compiler.check.checked import CheckedAgent
from agentc_compiler.ir import types
from agentc_compiler.ir.types import Definition, Field, ListOf, MapOf, Named, ObjectDefinition, Type, Union
from agentc_compiler.ir.workflow import Conversion
from agentc_compiler.python.names import class_name
from agentc_compiler.types.definitions import Definitions


class StepTypes:
    def __init__(self, definitions: Definitions, visible: dict[str, Definition]) -> None:
        """`visible` is the table of the workflow's expressions."""
        self._definitions = definitions
        self._visible = visible
        self._copies: dict[tuple[str, str], Type] = {}
        self._objects: dict[tuple[object, ...], str] = {}
        self.changes = 0
        """Rises whenever an object's fields turn out to be others than they were taken for."""

    def output_of(self, agent: CheckedAgent) -> tuple[Type, Conversion | None]:
        """As a type of the workflow's, and how the agent's value becomes one."""
        table, output = agent.declarations.table, agent.output.type
        type_ = self._copy(output, agent)
        if members := types.tagged_members(output, table):
            return type_, Conversion(type_, tuple((each.name, self._copy(each, agent)) for each in members))
        has_classes = any(isinstance(part, Named) for part in types.reachable([output], table))
        return type_, Conversion(type_) if has_classes else None

    def object_of(self, owner: object, path: tuple[str, ...], fields: tuple[Field, ...]) -> Named:
        """A step that is checked again keeps its class. `path` starts with the step's name."""
        if (owner, *path) not in self._objects:
            self._objects[owner, *path] = self._definitions.reserve(class_name(*path, "value"))
        name = self._objects[owner, *path]
        definition = ObjectDefinition(name, fields)
        self.changes += self._visible.get(name, definition) != definition
        return self._define(definition)

    def _define(self, definition: Definition) -> Named:
        self._visible[definition.name] = definition
        return self._definitions.define(definition)

    def _copy(self, type_: Type, agent: CheckedAgent) -> Type:
        match type_:
            case ListOf(item):
                return replace(type_, item=self._copy(item, agent))
            case MapOf(value):
                return MapOf(self._copy(value, agent))
            case Union(members):
                return types.union(*(self._copy(member, agent) for member in members))
            case Named(name):
                return self._copies.get((agent.module, name)) or self._copy_definition(name, agent)
        return type_

    def _copy_definition(self, name: str, agent: CheckedAgent) -> Type:
        table = agent.declarations.table
        definition, parts = table[name], types.reachable([Named(name)], table)
        names = [part.name for part in parts if isinstance(part, Named)]
        if "Output" not in names and all(self._definitions.table.get(each) == table[each] for each in names):
            copy = self._copies[agent.module, name] = Named(name)
            return copy
        wanted = name if definition.spec_name and name not in self._visible else class_name(agent.name, name)
        copy = self._copies[agent.module, name] = Named(self._definitions.reserve(wanted))
        if isinstance(definition, ObjectDefinition):
            fields = tuple(replace(field, type=self._copy(field.type, agent)) for field in definition.fields)
            return self._define(replace(definition, name=copy.name, fields=fields))
        return self._define(replace(definition, name=copy.name, type=self._copy(definition.type, agent)))
