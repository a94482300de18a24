"""Definitions as classes and aliases.

They are handed to datamodel-code-generator's model layer and not to its schema parser, which would choose names and
types of its own.
"""

import json
from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import replace
from pathlib import Path
from textwrap import indent
from typing import Literal

import agentc_templates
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
from agentc_compiler.literals import bracketed, docstring, literal, string_literal

_TEMPLATES = Path(agentc_templates.__file__).parent / "models"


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
        return _render(
            "class",
            definition.name,
            {field.python_name: self._field_hint(field, hints) for field in definition.fields},
            definition.description,
            base=self._namespace.use(VALUES, "Model"),
            unknown_fields=definition.extra,
            assignments={field.python_name: self._assignment(field) for field in definition.fields},
        )

    def _postpone_annotations(self) -> None:
        self._namespace.adopt("__future__", "annotations")

    def _field_hint(self, field: Field, hints: Hints) -> str:
        if field.refuses_null and NULL in alternatives(field.type, self._table):
            return f"{self._namespace.use(VALUES, 'Omittable')}[{hints.of(present_type(field, self._table))}]"
        return hints.of(field.type)

    def _assignment(self, field: Field) -> str | None:
        arguments = {} if field.required else self._default(field)
        if field.name != field.python_name:
            # Type checkers would take a plain `alias` for the name of the constructor's parameter.
            arguments["validation_alias"] = arguments["serialization_alias"] = string_literal(field.name)
        if field.description:
            arguments["description"] = literal(field.description)
        if arguments.keys() <= {"default"} and (field.required or not isinstance(field.default, list | dict)):
            return arguments.get("default")
        keywords = (f"{keyword}={value}" for keyword, value in arguments.items())
        return bracketed(f"{self._namespace.use('pydantic', 'Field')}(", keywords, ")")

    def _default(self, field: Field) -> dict[str, str]:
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
        return _render("alias", name, {"value": hint}, description, type_alias=type_alias)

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
        alias = _render(
            "recursive alias", definition.name, {"value": hint}, definition.description, type_alias=type_alias
        )
        return [*(self._alias(name, part) for part, name in parts.items()), alias]


def _render(
    kind: Literal["class", "alias", "recursive alias"],
    name: str,
    hints: dict[str, str],
    description: str | None,
    base: str | None = None,
    **template_data: object,
) -> str:
    # Slow to import, and a build that only refuses its input should not wait for it.
    from datamodel_code_generator.model import DataModel
    from datamodel_code_generator.model.pydantic_v2 import BaseModel, DataModelField
    from datamodel_code_generator.model.type_alias import TypeAlias, TypeAliasTypeBackport
    from datamodel_code_generator.reference import Reference
    from datamodel_code_generator.types import DataType

    kinds: dict[str, type[DataModel]] = {
        "class": BaseModel,
        "alias": TypeAlias,
        "recursive alias": TypeAliasTypeBackport,
    }
    template_data["docstring"] = docstring(description) if description and description.strip() else None
    model = kinds[kind](
        reference=Reference(path=name, name=name),
        fields=[DataModelField(name=key, data_type=DataType(type=hint), required=True) for key, hint in hints.items()],
        base_classes=[Reference(path=base, name=base)] if base else None,
        custom_template_dir=_TEMPLATES,
        extra_template_data=defaultdict(dict, {name: template_data}),
    )
    return model.render()
