"""Definitions as classes and aliases."""

import json
from collections.abc import Container, Sequence
from dataclasses import replace
from textwrap import indent

from agentc_compiler.emit.models.defaults import Defaults
from agentc_compiler.emit.models.hints import VALUES, Hints, annotation
from agentc_compiler.emit.models.ordering import in_writing_order, names_in, references
from agentc_compiler.emit.namespace import Namespace
from agentc_compiler.ir.json_schema import present_type
from agentc_compiler.ir.types import (
    NULL,
    AliasDefinition,
    Definition,
    Field,
    ListOf,
    MapOf,
    ObjectDefinition,
    TypeTable,
    alternatives,
)
from agentc_compiler.python.literals import bracketed, docstring, literal, string_literal


def emit_models(definitions: Sequence[Definition], table: TypeTable, namespace: Namespace) -> str:
    """The classes and aliases, without imports or a final line break. Other names in `table` must be in scope."""
    return "\n\n\n".join(_Writer(table, namespace).blocks(in_writing_order(definitions)))


def stand_in_aliases(namespace: Namespace, without: Container[str] = ()) -> list[str]:
    stand_ins = ((name, stand_in) for name, stand_in in namespace.stand_ins.items() if name not in without)
    return [f"{stand_in}: {namespace.use('typing', 'TypeAlias')} = {name}" for name, stand_in in stand_ins]


class _Writer:
    def __init__(self, table: TypeTable, namespace: Namespace) -> None:
        self._table = table
        self._namespace = namespace
        self._hints = Hints(table, namespace)
        self._defaults = Defaults(table, namespace)
        self._factories: dict[str, str] = {}

    def blocks(self, definitions: Sequence[Definition]) -> list[str]:
        blocks = []
        unwritten = {definition.name for definition in definitions}
        for definition in definitions:
            looks_ahead = not unwritten.isdisjoint(references(definition))
            if isinstance(definition, ObjectDefinition):
                if looks_ahead:
                    self._postpone_annotations()
                blocks.append(self._class(definition))
            elif looks_ahead:
                blocks += self._recursive_alias(definition)
            else:
                blocks.append(self._alias(definition.name, self._hints.of(definition.type), definition.description))
            unwritten.remove(definition.name)
        return [*self._factories.values(), *blocks, *stand_in_aliases(self._namespace)]

    def _class(self, definition: ObjectDefinition) -> str:
        hints = self._hints.among({field.python_name for field in definition.fields})
        base = self._namespace.use(VALUES, "Model")
        fields = [(field, self._field_hint(field, hints), self._default(field)) for field in definition.fields]
        if definition.from_schema:
            # The generator is slow to import, so only a spec with a schema waits for it.
            from agentc_compiler.emit.models.schema_classes import schema_class

            return schema_class(definition, base, fields, self._namespace)
        extra = "" if definition.extra == "ignore" else f', extra="{definition.extra}"'
        lines = [f"{field.python_name}: {hint}{self._assignment(field, default)}" for field, hint, default in fields]
        body = "\n\n".join(filter(None, [*_docstring(definition.description), "\n".join(lines)]))
        return f"class {definition.name}({base}{extra}):\n{indent(body or 'pass', '    ')}"

    def _postpone_annotations(self) -> None:
        self._namespace.adopt("__future__", "annotations")

    def _field_hint(self, field: Field, hints: Hints) -> str:
        if field.refuses_null and NULL in alternatives(field.type, self._table):
            return f"{self._namespace.use(VALUES, 'Omittable')}[{hints.of(present_type(field, self._table))}]"
        return hints.of(field.type)

    def _assignment(self, field: Field, default: dict[str, str]) -> str:
        arguments = dict(default)
        if field.name != field.python_name:
            # Type checkers would take a plain `alias` for the name of the constructor's parameter.
            arguments["validation_alias"] = arguments["serialization_alias"] = string_literal(field.name)
        if field.description:
            arguments["description"] = literal(field.description)
        if arguments.keys() <= {"default"} and (field.required or not isinstance(field.default, list | dict)):
            return f" = {arguments['default']}" if arguments else ""
        keywords = (f"{keyword}={value}" for keyword, value in arguments.items())
        return " = " + bracketed(f"{self._namespace.use('pydantic', 'Field')}(", keywords, ")")

    def _default(self, field: Field) -> dict[str, str]:
        if field.required:
            return {}
        if field.env:
            return self._factory(field, self._from_environment(field, field.env))
        default = self._defaults.expression(field.default, field.type)
        is_simple = isinstance(field.type, ListOf | MapOf) and not (field.default and any(names_in(field.type)))
        if is_simple or not isinstance(field.default, list | dict):
            return {"default": default}  # Pydantic copies it for each instance.
        return self._factory(field, default)

    def _from_environment(self, field: Field, variable: str) -> str:
        hint = annotation(field.type, self._table, self._namespace)
        runtime = self._namespace.use("agentc_runtime", "compiled", "rt")
        arguments = [literal(variable), literal(field.name), f"{runtime}.Codec[{hint}]({self._hints.of(field.type)})"]
        if field.default is not None or NULL in alternatives(field.type, self._table):
            arguments.append(f"default={literal(json.dumps(field.default))}")
        return bracketed(f"{self._namespace.use(VALUES, 'from_environment')}(", arguments, ")")

    def _factory(self, field: Field, default: str) -> dict[str, str]:
        # It may use classes that are not defined yet. A lambda would do, but mypy infers too narrow a type for one.
        self._postpone_annotations()
        name = self._namespace.private(f"default_{field.python_name}")
        returns = annotation(field.type, self._table, self._namespace)
        self._factories[name] = f"def {name}() -> {returns}:\n{indent(f'return {default}', '    ')}"
        return {"default_factory": name}

    def _alias(self, name: str, hint: str, description: str | None = None) -> str:
        type_alias = self._namespace.use("typing", "TypeAlias")
        return "\n".join([f"{name}: {type_alias} = {hint}", *_docstring(description)])

    def _recursive_alias(self, definition: AliasDefinition) -> list[str]:
        """Its value stands in quotes, where nothing can be escaped, so parts that need escapes get names."""
        parts: dict[str, str] = {}

        def quote(hint: str) -> str:
            if "\\" in hint or "'" in hint:
                if hint not in parts:
                    parts[hint] = self._namespace.private(f"{definition.name}_part{len(parts) + 1}")
                return parts[hint]
            return hint

        hint = replace(self._hints, quote=quote).of(definition.type)
        type_alias = self._namespace.use("typing_extensions", "TypeAliasType")
        statement = f'{definition.name} = {type_alias}("{definition.name}", {string_literal(hint)})'
        alias = "\n".join([statement, *_docstring(definition.description)])
        return [*(self._alias(name, part) for part, name in parts.items()), alias]


def _docstring(description: str | None) -> list[str]:
    return [docstring(description)] if description and description.strip() else []
