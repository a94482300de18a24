"""Collects the functions and constants of one generated module."""

import re
from collections.abc import Container, Mapping

from agentc_compiler.emit.emitted import EmittedModule
from agentc_compiler.emit.header import header
from agentc_compiler.emit.models import Hints, annotation, emit_models, stand_in_aliases, validating_annotation
from agentc_compiler.emit.namespace import Namespace, name_rank
from agentc_compiler.ir.agent import Function, Module, Shape
from agentc_compiler.ir.capabilities import PythonCapability
from agentc_compiler.ir.mcp import Server
from agentc_compiler.ir.types import JsonObject, Named, ObjectDefinition, Type
from agentc_compiler.literals import bracketed, docstring, literal
from agentc_compiler.rendering import render

_FIXED_NAMES = ("_Calls", "_calls", "agent", "capabilities", "filters", "tools")


class ModuleWriter:
    def __init__(self, source: Module) -> None:
        self._source = source
        table = source.types
        fields = (f.python_name for d in table.values() if isinstance(d, ObjectDefinition) for f in d.fields)
        self.table = table
        self.namespace = Namespace([*_FIXED_NAMES, *table, *fields, *(tool.python_name for tool in source.all_tools)])
        self.blocks: list[str] = []
        self.loaders: dict[str, Function] = {}
        """The user's functions, by the name of the generated function that imports each."""
        self.servers: dict[Server, str] = {}
        """The function that gives each MCP server."""
        self.makers: dict[str, PythonCapability] = {}
        self.uses_calls = False
        self._schemas: dict[str, str] = {}
        self._stand_ins_written: set[str] = set()

    def models(self, without: str | None = None) -> str:
        own = dict(self.table)
        for imported in self._source.imports:
            for name in imported.types:
                self.namespace.adopt(f"..{imported.module}", name)
                del own[name]
        source = emit_models([d for name, d in own.items() if name != without], self.table, self.namespace)
        self._stand_ins_written = set(self.namespace.stand_ins)
        return source

    def finish(self, description: str, models: str, *exports: str) -> EmittedModule:
        path = f"{self._source.module}/__init__.py"
        stand_ins = stand_in_aliases(self.namespace, without=self._stand_ins_written)
        text = render(
            "module.py.jinja",
            docstring=docstring(description),
            imports=self.namespace.imports(),
            exports=literal(sorted([*self.table, *exports], key=_export_order)),
            blocks=[block for block in [models, *stand_ins, *self.blocks] if block],
        )
        return EmittedModule(
            self._source, path, header(path, self._source.span.file.path) + text, self.loaders, self.makers
        )

    def runtime(self, name: str) -> str:
        return f"{self.namespace.use('agentc_runtime', 'compiled', 'rt')}.{name}"

    def annotation(self, type_: Type) -> str:
        return annotation(type_, self.table, self.namespace)

    def annotation_among(self, attributes: Container[str], type_: Type) -> str:
        """For use in a class with these attributes."""
        hints = Hints(self.table, self.namespace, validating=False)
        return hints.among(attributes).of(type_)

    def private_name(self, name: str) -> str:
        return self.namespace.private(name)

    def constant(self, name: str, source: str, annotation: str | None = None) -> str:
        chosen = self.private_name(name.upper())
        self.blocks.append(f"{chosen}{f': {annotation}' if annotation else ''} = {source}")
        return chosen

    def schema(self, name: str, schema: JsonObject) -> str:
        """A constant, which is shared if an earlier one has the same value."""
        source = literal(schema)
        if source not in self._schemas:
            self._schemas[source] = self.constant(name, source, "dict[str, object]")
        return self._schemas[source]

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


def _export_order(name: str) -> tuple[int, list[tuple[str, int]]]:
    """As ruff sorts `__all__`, with numbers by their value."""
    parts = re.findall(r"([1-9][0-9]{0,99})|(.)", name)
    return name_rank(name), [("1", int(number)) if number else (character, 0) for number, character in parts]


def call(function: str, /, *arguments: str, **keywords: str | None) -> str:
    """Source for a call. Keywords that are None are left out."""
    given = (f"{name}={source}" for name, source in keywords.items() if source is not None)
    return bracketed(f"{function}(", [*arguments, *given], ")")


def value(data: object) -> str | None:
    """A literal, or None for what the runtime assumes anyway."""
    return None if data is None or data is False or (isinstance(data, Mapping) and not data) else literal(data)


def items(sources: list[str]) -> str | None:
    return bracketed("[", sources, "]") if sources else None
