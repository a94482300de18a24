"""The classes of a JSON Schema or an OpenAPI document, written by datamodel-code-generator.

It is given the types that templates were checked against. Its schema parser would choose other names and types.
"""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from datamodel_code_generator.model.pydantic_v2 import BaseModel, DataModelField
from datamodel_code_generator.python_literal import PythonCode
from datamodel_code_generator.reference import Reference
from datamodel_code_generator.types import DataType

import agentc_templates
from agentc_compiler.emit.namespace import Namespace
from agentc_compiler.ir.types import Field, ObjectDefinition
from agentc_compiler.python.literals import docstring

_TEMPLATES = Path(agentc_templates.__file__).parent / "models"


def schema_class(
    definition: ObjectDefinition, base: str, fields: Iterable[tuple[Field, str, dict[str, str]]], namespace: Namespace
) -> str:
    """Each field comes with its annotation, and the source of its `default` or `default_factory`."""
    name, description = definition.name, (definition.description or "").strip()
    template_data = {
        "docstring": description and docstring(description),
        "unknown_fields": definition.extra,
        "field_function": lambda: namespace.use("pydantic", "Field"),
    }
    return BaseModel(
        reference=Reference(path=name, name=name),
        base_classes=[Reference(path=base, name=base)],
        fields=[_field(*field) for field in fields],
        custom_template_dir=_TEMPLATES,
        extra_template_data=defaultdict(dict, {name: template_data}),
    ).render()


def _field(field: Field, hint: str, default: dict[str, str]) -> DataModelField:
    alias = None if field.name == field.python_name else field.name
    extras = {
        "description": field.description or None,
        "default_factory": default.get("default_factory"),
        "validation_alias": alias,
    }
    return DataModelField(
        name=field.python_name,
        serialization_alias=alias,
        data_type=DataType(type=hint),
        required=field.required,
        nullable=False,
        default=PythonCode(default["default"]) if "default" in default else None,
        use_default_kwarg=True,
        extras={key: value for key, value in extras.items() if value is not None},
    )
