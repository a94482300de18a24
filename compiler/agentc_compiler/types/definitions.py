"""The type table of one spec, while it is being filled."""

from dataclasses import dataclass

from agentc_compiler.ir.types import Definition, JsonObject, Named, Type, TypeTable
from agentc_compiler.python.names import MODULE_NAMES, free_name


class Definitions:
    def __init__(self) -> None:
        self.table: dict[str, Definition] = {}
        self._taken = {*MODULE_NAMES, "Deps", "Input", "Output"}

    def reserve(self, name: str) -> str:
        """Claim a legal class name, or the nearest free one, so that a type can be referred to before it is defined."""
        chosen = free_name(name, self._taken)
        self._taken.add(chosen)
        return chosen

    def define(self, definition: Definition) -> Named:
        self.table[definition.name] = definition
        return Named(definition.name)

    def adopt(self, imported: TypeTable) -> None:
        self.table.update(imported)
        self._taken.update(imported)


@dataclass(frozen=True)
class ImportedSchema:
    type: Type
    shown: JsonObject
    """For a language model: self-contained 2020-12, with every `$ref` of the form `#/$defs/Name`."""
    exact: JsonObject | None
    """For the run-time validator, or None where the type alone accepts exactly the same values."""
