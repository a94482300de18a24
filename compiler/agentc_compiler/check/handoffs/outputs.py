"""The types of the agents that can take over, defined again in the first, whose module then imports none of theirs."""

from collections.abc import Iterable
from dataclasses import replace

from agentc_compiler.check.checked import CheckedAgent
from agentc_compiler.ir.types import Definition, ObjectDefinition, Type, renamed
from agentc_compiler.python.names import MODULE_NAMES, class_name, free_name


def prefixed(agent: CheckedAgent, name: str) -> str:
    """With the agent's name in front. The module of a workflow's own agent starts with the workflow's name."""
    return class_name(agent.module.rpartition("__")[2], name)


class Copies:
    """A type keeps its name if that is free. `Output`, and a name that is taken, get the agent's name in front."""

    def __init__(self, table: dict[str, Definition], reserved: Iterable[str]) -> None:
        self.table = table
        self._taken = {*MODULE_NAMES, "Input", *table, *reserved}
        self._shared: dict[int, str] = {id(definition): name for name, definition in table.items()}

    def reserve(self, name: str) -> str:
        self._taken.add(chosen := free_name(name, self._taken))
        return chosen

    def of(self, type_: Type, agent: CheckedAgent) -> Type:
        table = agent.declarations.table
        return renamed(type_, lambda name: self._shared.get(id(table[name])) or self._copy(name, agent))

    def _copy(self, name: str, agent: CheckedAgent) -> str:
        definition = agent.declarations.table[name]
        is_kept = definition.spec_name and name not in self._taken
        copy = self._shared[id(definition)] = self.reserve(name if is_kept else prefixed(agent, name))
        # A member of a union needs a name, which the output of another agent may lack.
        spec_name = definition.spec_name if is_kept else copy
        if isinstance(definition, ObjectDefinition):
            fields = tuple(replace(field, type=self.of(field.type, agent)) for field in definition.fields)
            self.table[copy] = replace(definition, name=copy, spec_name=spec_name, fields=fields)
        else:
            self.table[copy] = replace(definition, name=copy, spec_name=spec_name, type=self.of(definition.type, agent))
        return copy
