"""Collects the functions and constants of one generated module."""

from collections.abc import Mapping

from agentc_compiler.emit.models import annotation, validating_annotation
from agentc_compiler.emit.namespace import Namespace
from agentc_compiler.ir.agent import Function, Shape
from agentc_compiler.ir.types import JsonObject, Named, ObjectDefinition, Type, TypeTable
from agentc_compiler.literals import bracketed, literal
from agentc_compiler.names import free_name


class ModuleWriter:
    def __init__(self, table: TypeTable, other_names: list[str]) -> None:
        fields = (f.python_name for d in table.values() if isinstance(d, ObjectDefinition) for f in d.fields)
        self.table = table
        self.namespace = Namespace([*table, *fields, *other_names])
        self.blocks: list[str] = []
        self.loaders: dict[str, Function] = {}
        """The user's functions, by the name of the generated function that imports each."""
        self.uses_calls = False
        self._names = {"_Calls", "_calls"}

    def runtime(self, name: str) -> str:
        return f"{self.namespace.use('agentc_runtime', 'compiled', 'rt')}.{name}"

    def annotation(self, type_: Type) -> str:
        return annotation(type_, self.table, self.namespace)

    def private_name(self, name: str) -> str:
        chosen = free_name(f"_{name}", self._names)
        self._names.add(chosen)
        return chosen

    def constant(self, name: str, source: str, annotation: str | None = None) -> str:
        chosen = self.private_name(name.upper())
        self.blocks.append(f"{chosen}{f': {annotation}' if annotation else ''} = {source}")
        return chosen

    def schema(self, name: str, schema: JsonObject) -> str:
        return self.constant(name, literal(schema), "dict[str, object]")

    def codec(self, name: str, shape: Shape, schema: str | None = None) -> str:
        """A constant that validates values of this shape."""
        hint = self.annotation(shape.type)
        is_class = isinstance(shape.type, Named) and isinstance(self.table[shape.type.name], ObjectDefinition)
        exact = None
        if shape.exact is not None:
            validator = self.namespace.use("agentc_runtime.compiled.exact", "Validator")
            exact = f"{validator}({self.schema(f'{name}_rules', shape.exact)})"
        source = call(
            self.runtime("Codec" if is_class else f"Codec[{hint}]"),
            validating_annotation(shape.type, self.table, self.namespace),
            schema=schema,
            extra=value(shape.extra),
            exact=exact,
        )
        return self.constant(name, source)


def call(function: str, /, *arguments: str, **keywords: str | None) -> str:
    """Source for a call. Keywords that are None are left out."""
    given = (f"{name}={source}" for name, source in keywords.items() if source is not None)
    return bracketed(f"{function}(", [*arguments, *given], ")")


def value(data: object) -> str | None:
    """A literal, or None for what the runtime assumes anyway."""
    return None if data is None or data is False or (isinstance(data, Mapping) and not data) else literal(data)


def items(sources: list[str]) -> str | None:
    return bracketed("[", sources, "]") if sources else None
