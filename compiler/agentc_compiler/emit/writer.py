"""Collects the functions and constants of one generated module."""

from collections.abc import Mapping
from dataclasses import dataclass

from agentc_compiler.emit.header import header
from agentc_compiler.emit.models import annotation, emit_models, validating_annotation
from agentc_compiler.emit.namespace import Namespace
from agentc_compiler.ir.agent import Function, Module, Shape
from agentc_compiler.ir.types import JsonObject, Named, ObjectDefinition, Type
from agentc_compiler.literals import bracketed, docstring, literal
from agentc_compiler.names import free_name
from agentc_compiler.rendering import render


@dataclass(frozen=True)
class EmittedModule:
    source: Module
    path: str
    """From the generated package. A module is one file, so that it can be replaced in one step."""
    text: str
    loaders: dict[str, Function]


class ModuleWriter:
    def __init__(self, source: Module) -> None:
        self._source = source
        table = source.types
        fields = (f.python_name for d in table.values() if isinstance(d, ObjectDefinition) for f in d.fields)
        self.table = table
        self.namespace = Namespace([*table, *fields, *(tool.python_name for tool in source.all_tools)])
        self.blocks: list[str] = []
        self.loaders: dict[str, Function] = {}
        """The user's functions, by the name of the generated function that imports each."""
        self.uses_calls = False
        self._names = {"_Calls", "_calls"}

    def models(self, without: str | None = None) -> str:
        own = dict(self.table)
        for imported in self._source.imports:
            for name in imported.types:
                self.namespace.adopt(f"..{imported.module}", name)
                del own[name]
        return emit_models([d for name, d in own.items() if name != without], self.table, self.namespace)

    def finish(self, description: str, models: str, *exports: str) -> EmittedModule:
        path = f"{self._source.module}/__init__.py"
        text = render(
            "module.py.jinja",
            docstring=docstring(description),
            imports=self.namespace.imports(),
            exports=literal([*sorted(self.table), *exports]),
            blocks=[block for block in [models, *self.blocks] if block],
        )
        return EmittedModule(self._source, path, header(path, self._source.span.file.path) + text, self.loaders)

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
