"""Definitions as classes and aliases.

They are handed to datamodel-code-generator's model layer and not to its schema parser, which would choose names and
types of its own.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from textwrap import indent

from datamodel_code_generator.model import DataModel
from datamodel_code_generator.model.pydantic_v2 import BaseModel, DataModelField
from datamodel_code_generator.model.type_alias import TypeAlias, TypeAliasTypeBackport
from datamodel_code_generator.reference import Reference
from datamodel_code_generator.types import DataType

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
from agentc_compiler.names import free_name

_TEMPLATES = Path(agentc_templates.__file__).parent / "models"


def emit_models(definitions: Sequence[Definition], table: TypeTable, namespace: Namespace) -> str:
    """The classes and aliases, without imports or a final line break. Other names in `table` must be in scope."""
    return "\n\n\n".join(_Writer(table, namespace).blocks(in_writing_order(definitions)))


class _Writer:
    def __init__(self, table: TypeTable, namespace: Namespace) -> None:
        self._table = table
        self._namespace = namespace
        self._hints = Hints(table, namespace)
        self._defaults = Defaults(table, namespace)
        self._stand_ins: dict[str, str] = {}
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
        stand_ins = [self._alias(stand_in, name) for name, stand_in in self._stand_ins.items()]
        return [*self._factories.values(), *blocks, *stand_ins]

    def _class(self, definition: ObjectDefinition) -> str:
        attributes = {field.python_name for field in definition.fields}
        hints = replace(self._hints, refer=lambda name: self._stand_in(name) if name in attributes else name)
        return _render(
            BaseModel,
            definition.name,
            {field.python_name: self._field_hint(field, hints) for field in definition.fields},
            definition.description,
            base=self._namespace.use(VALUES, "Model"),
            unknown_fields=definition.extra,
            assignments={field.python_name: self._assignment(field) for field in definition.fields},
        )

    def _stand_in(self, name: str) -> str:
        """Another name for a type that a field of the same name hides inside its class."""
        self._postpone_annotations()
        return self._stand_ins.setdefault(name, f"_{name}_type")

    def _postpone_annotations(self) -> None:
        self._namespace.use("__future__", "annotations")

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
        default = self._defaults.expression(field.default, field.type)
        is_simple = isinstance(field.type, ListOf | MapOf) and not (field.default and any(names_in(field.type)))
        if is_simple or not isinstance(field.default, list | dict):
            return {"default": default}  # Pydantic copies it for each instance.
        # It may use classes that are not defined yet. A lambda would do, but mypy infers too narrow a type for one.
        self._postpone_annotations()
        name = free_name(f"_default_{field.python_name}", self._factories)
        returns = annotation(field.type, self._table, self._namespace)
        self._factories[name] = f"def {name}() -> {returns}:\n{indent(f'return {default}', '    ')}"
        return {"default_factory": name}

    def _alias(self, name: str, hint: str, description: str | None = None) -> str:
        type_alias = self._namespace.use("typing", "TypeAlias")
        return _render(TypeAlias, name, {"value": hint}, description, type_alias=type_alias)

    def _recursive_alias(self, definition: AliasDefinition) -> list[str]:
        """Its value stands in quotes, where nothing can be escaped, so parts that need escapes get names."""
        parts: dict[str, str] = {}

        def quote(hint: str) -> str:
            if "\\" in hint or "'" in hint:
                return parts.setdefault(hint, f"_{definition.name}_part{len(parts) + 1}")
            return hint

        hint = replace(self._hints, quote=quote).of(definition.type)
        type_alias = self._namespace.use("typing_extensions", "TypeAliasType")
        alias = _render(
            TypeAliasTypeBackport, definition.name, {"value": hint}, definition.description, type_alias=type_alias
        )
        return [*(self._alias(name, part) for part, name in parts.items()), alias]


def _render(
    kind: type[DataModel],
    name: str,
    hints: dict[str, str],
    description: str | None,
    base: str | None = None,
    **template_data: object,
) -> str:
    template_data["docstring"] = docstring(description) if description and description.strip() else None
    model = kind(
        reference=Reference(path=name, name=name),
        fields=[DataModelField(name=key, data_type=DataType(type=hint), required=True) for key, hint in hints.items()],
        base_classes=[Reference(path=base, name=base)] if base else None,
        custom_template_dir=_TEMPLATES,
        extra_template_data=defaultdict(dict, {name: template_data}),
    )
    return model.render()
