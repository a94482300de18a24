"""Collects the functions and constants of one generated module."""

import re
from collections import Counter
from collections.abc import Container, Mapping

from agentc_compiler.emit.emitted import PACKAGE_FILE, SCHEMAS, SCHEMAS_FILE, EmittedModule
from agentc_compiler.emit.header import header
from agentc_compiler.emit.models import Hints, annotation, emit_models, stand_in_aliases, validating_annotation
from agentc_compiler.emit.namespace import Namespace, name_rank
from agentc_compiler.emit.rendering import render
from agentc_compiler.emit.schemas import Schemas
from agentc_compiler.ir.agent import Module, Shape
from agentc_compiler.ir.capabilities import PythonCapability
from agentc_compiler.ir.python import Function
from agentc_compiler.ir.types import JsonObject, Named, ObjectDefinition, Type
from agentc_compiler.python.literals import bracketed, docstring, literal

_FIXED_NAMES = (SCHEMAS, "_Calls", "_Denied", "_calls", "_denied", "agent", "capabilities", "filters", "tools")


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
        self.shared_functions: dict[object, str] = {}
        """Functions that several tools use, by what each gives."""
        self.makers: dict[str, PythonCapability] = {}
        self.names_used: Counter[str] = Counter()
        """For each name of the templates' scope, how many functions read it."""
        self.tool_names = {tool.python_name: tool.name for tool in source.all_tools}
        self.input_codec = ""
        self._schemas = Schemas()
        self._last_constant = -1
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
        stand_ins = stand_in_aliases(self.namespace, without=self._stand_ins_written)
        logic = render(
            "module.py.jinja",
            docstring=docstring(description),
            imports=self.namespace.imports(),
            exports=literal(sorted([*self.table, *exports], key=_export_order)),
            blocks=[block for block in [models, *stand_ins, *self.blocks] if block],
        )
        texts = {PACKAGE_FILE: logic}
        if constants := self._schemas.constants():
            texts[SCHEMAS_FILE] = render("schemas.py.jinja", constants=constants)
        paths = {f"{self._source.module}/{name}": text for name, text in texts.items()}
        files = {path: header(path, self._source.span.file.path) + text for path, text in paths.items()}
        return EmittedModule(self._source, files, self.loaders, self.makers)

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
        statement = f"{chosen}{f': {annotation}' if annotation else ''} = {source}"
        if self._last_constant == len(self.blocks):  # Constants that follow each other stand together.
            statement = f"{self.blocks.pop()}\n{statement}"
        self.blocks.append(statement)
        self._last_constant = len(self.blocks)
        return chosen

    def schema(self, name: str, schema: JsonObject) -> str:
        """A constant in the file of schemas."""
        self.namespace.adopt(".", SCHEMAS)
        return f"{SCHEMAS}.{self._schemas.add(name, schema)}"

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
